#!/usr/bin/env python3
"""Checks, with every core kept busy, that results do not depend on timing. Run on demand.

Usage: steadiness.py POOLCHECK campaigns|replays COUNT [SCHEDULES] [ADAPTER...]

campaigns: COUNT runs of --ci, with varying --jobs, must give identical findings.
replays:   COUNT replays of each finding must give the same trace.
Without adapters, it takes the reference pool and every specimen.
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ADAPTERS = Path(__file__).resolve().parents[2] / "adapters"


def findings(poolcheck, folder, *arguments):
    report = folder / "report.json"
    status = subprocess.run([poolcheck, *map(str, arguments), "--json", report, "--out", folder],
                            stdout=subprocess.DEVNULL).returncode
    if status not in (0, 1):
        sys.exit(f"{arguments} ended with status {status}")
    return json.loads(report.read_text())["findings"]


def differences(poolcheck, mode, count, schedules, adapter, folder):
    def campaign(jobs):
        return findings(poolcheck, folder, "check", adapter, "--ci", "--schedules", schedules,
                        "--jobs", jobs)

    expected = campaign(1)
    if mode == "campaigns":
        results = [campaign(1 + run % 5) == expected for run in range(1, count)]
    else:
        results = [findings(poolcheck, folder, "replay", finding["replay"]) == [finding]
                   for finding in expected for _ in range(count)]
    print(f"{adapter.name}: {len(expected)} findings, "
          f"{results.count(False)} of {len(results)} runs differ", flush=True)
    return results.count(False)


def main(poolcheck, mode, count, schedules=20000, *names):
    adapters = [Path(name) for name in names] or [ADAPTERS / "reference.cpp",
                                                  *sorted(ADAPTERS.glob("specimens/*.cpp"))]
    # Each spins until its parent has gone.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    for _ in os.sched_getaffinity(0):
        subprocess.Popen([sys.executable, "-c", spin])
    with tempfile.TemporaryDirectory() as folder:
        return sum(differences(poolcheck, mode, int(count), schedules, adapter, Path(folder))
                   for adapter in adapters) > 0


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[2] not in ("campaigns", "replays"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
