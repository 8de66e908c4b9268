#!/usr/bin/env python3
"""Measures how soon `poolcheck check` finds the bugs that its fixed scenarios miss.

Usage: first_failure.py FIRST_SEED LAST_SEED POOLCHECK...

Prints, for each bug and each build, the geometric mean over the seeds of the schedules to the first
failure. A search that finds nothing counts as its whole budget, and as a miss.
"""
import json
import re
import runpy
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONG_HISTORIES = ROOT / "stress/tests/programs/long_histories.cpp"
BUDGET = 200_000
# The mutants of the mutation pool that take longest: a function, and a part of the change in it.
HARDEST_MUTANTS = [("submit_for", "does not check"), ("wait_idle_for", "does not check"),
                   ("drop_backlog", "`room_` is not"), ("drop_backlog", "`idle_` notifies one")]


def bugs(folder):
    """Yields a name, a source and a variant for each."""
    mutation = runpy.run_path(str(ROOT / "adapters/specimens/mutation/measure"))
    pool, mutator = mutation["POOL"].read_text(), mutation["Mutator"]()
    source = folder / "mutants.cpp"
    source.write_text(mutator.rewrite(pool))
    for function, part in HARDEST_MUTANTS:
        start = pool[:re.search(rf"{function}\(.*\) {{", pool).start()].count("\n")
        yield next((f"`{function}`: {change}", source, str(number))
                   for number, (line, change) in enumerate(mutator.mutants, 1)
                   if line > start and part in change)
    for bug in re.findall(r"^SPECIMEN\(\w+,\s+(\w+),", LONG_HISTORIES.read_text(), re.MULTILINE):
        yield f"`{bug}`", LONG_HISTORIES, bug


def search(poolcheck, source, variant, seed):
    """Returns the schedules and the seconds that it took, shrinking included."""
    with tempfile.TemporaryDirectory() as out:
        result = subprocess.run(
            [poolcheck, "check", source, "--variant", variant, "--fail-fast", "--engine",
             "controlled", "--seed", str(seed), "--jobs", "1", "--schedules", str(BUDGET), "--out",
             out, "--json", f"{out}/report.json"], capture_output=True, text=True)
        if result.returncode not in (0, 1):
            sys.exit(result.stdout + result.stderr)
        report = json.loads(Path(out, "report.json").read_text())
    schedules = min((finding["first_schedule"] for finding in report["findings"]), default=BUDGET)
    return schedules, report["engines"]["controlled"]["seconds"]


def summary(searches):
    schedules = [count for count, _ in searches]
    misses = schedules.count(BUDGET)
    return f"{statistics.geometric_mean(schedules):,.0f}" + (f", {misses} missed" if misses else "")


def main(first_seed, last_seed, *builds):
    seeds = range(int(first_seed), int(last_seed) + 1)
    totals = {build: [] for build in builds}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as threads:
        for name, source, variant in bugs(Path(folder)):
            row = []
            for build in builds:
                searches = list(threads.map(lambda seed: search(build, source, variant, seed), seeds))
                totals[build] += searches
                row.append(summary(searches))
            print("|", " | ".join([name, *row]), "|", flush=True)
    print("| All |", " | ".join(map(summary, totals.values())), "|")
    seconds = (sum(taken for _, taken in searches) for searches in totals.values())
    print("| Seconds in all |", " | ".join(f"{taken:.0f}" for taken in seconds), "|")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) >= 4 else __doc__)
