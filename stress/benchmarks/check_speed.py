#!/usr/bin/env python3
"""Measures `poolcheck check` on a plain mutex pool with futures, generating and judging included.

Usage: check_speed.py POOLCHECK [--memory SCHEDULES]
"""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

POOL = Path(__file__).resolve().parents[1] / "tests/programs/small_pool.cpp"
RUNS = 5


def start(poolcheck, report, schedules, *options):
    return subprocess.Popen(
        [poolcheck, "check", POOL, "--engine", "controlled", "--seed", "1", "--schedules",
         str(schedules), "--json", report, *options], stdout=subprocess.DEVNULL)


def coverage(process, report):
    if process.wait() != 0:
        sys.exit("the pool did not pass")
    return json.loads(report.read_text())["engines"]["controlled"]


def speed(poolcheck, report):
    cases = {"1 job": ["--jobs", "1"], "2 jobs": ["--jobs", "2"],
             "1 job, no memory checks": ["--jobs", "1", "--memory-checks", "off"]}
    rates = {name: [] for name in cases}
    for _ in range(RUNS):  # In turn, so that a change of load falls on all alike.
        for name, options in cases.items():
            engine = coverage(start(poolcheck, report, 200_000, *options), report)
            rates[name].append(engine["schedules"] / engine["seconds"])
    one_job = statistics.median(rates["1 job"])
    for name, samples in rates.items():
        median = statistics.median(samples)
        print(f"{name:25} {median:9,.0f} schedules/s  {median / one_job:.2f}x")
    print(f"{engine['steps'] / engine['schedules']:.0f} steps a schedule")


def resident_kib(process):
    """Of the process and its workers."""
    status = Path(f"/proc/{process}/status").read_text()
    own = int(status.split("VmRSS:")[1].split()[0])
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return own + sum(resident_kib(child) for child in children)


def memory(poolcheck, report, schedules):
    process = start(poolcheck, report, schedules, "--jobs", "2")
    samples = []
    while process.poll() is None:
        try:
            process.wait(1)
        except subprocess.TimeoutExpired:
            samples.append(resident_kib(process.pid))
    schedules = coverage(process, report)["schedules"]
    for tenths in (1, 5, 9):
        print(f"{tenths}/10 of {schedules:,} schedules: "
              f"{samples[len(samples) * tenths // 10]:,} KiB resident")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[2:3] == ["--memory"]:
            memory(sys.argv[1], Path(folder) / "report.json", sys.argv[3])
        else:
            speed(sys.argv[1], Path(folder) / "report.json")
