#!/usr/bin/env python3
"""Measures the scheduler beside its peers: speed, the cost of a step, and depth of search."""

import argparse
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
SEEDS = range(1, 21)

# Name, program, its arguments, the best published mean and our target. The published figures are
# for the SCTBench programs whose shapes ours have.
SHAPES = [
    ("reorder, 10 threads", "reorder.cpp", ["10"], "RFF 6, SURW 6 to 194", 50),
    ("reorder, 100 threads", "reorder.cpp", ["100"], "RFF 6, SURW 6 to 194", 50),
    ("two-stage, 100 threads", "two_stage.cpp", ["100"], "RFF 56, SURW 454", 200),
    ("work-stealing deque", "work_stealing.cpp", [], "SURW 6, RFF 10", 20),
]


class Bench:
    def __init__(self, options, scratch):
        self.options = options
        self.scratch = pathlib.Path(scratch)

    def search(self, *words, statuses=(0, 1)):
        report = self.scratch / "report.json"
        command = [self.options.poolcheck, *words, "--engine", "controlled", "--json", report, "--out", self.scratch]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in statuses:
            raise SystemExit(f"{words}: {done.stdout}{done.stderr}")
        return json.loads(report.read_text())

    def report(self, program, arguments, *options):
        return self.search("run", program, *options, *(f"--arg={word}" for word in arguments))

    def rate(self, program, arguments, *options):
        report = self.report(program, arguments, "--time", "1", "--jobs", "1", *options)
        engine = report["engines"]["controlled"]
        return engine["schedules"] / engine["seconds"]

    def speed(self):
        relacy = self.scratch / "relacy"
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, "-std=c++17", "-O2", "-w", HERE / "standard_in_relacy.cxx", "-o", relacy], check=True)
        rounds = []
        for _ in range(self.options.rounds):
            peer = subprocess.run([relacy, "300000"], capture_output=True, text=True, check=True)
            ours = [self.rate(self.options.standard, [], "--memory-checks", checks) for checks in ("off", "on")]
            rounds.append([float(peer.stdout.split()[-1]), *ours])
        print("Standard workload, one core   schedules/s  against Relacy  target")
        rows = [("Relacy", ""), ("poolcheck, memory checks off", "2x"), ("poolcheck, memory checks on", "1x")]
        for column, (name, target) in enumerate(rows):
            rate = statistics.median(each[column] for each in rounds)
            ratio = statistics.median(each[column] / each[0] for each in rounds)
            print(f"{name:<30}{rate:>11,.0f}{ratio:>15.2f}x{target:>8}")

    def check(self):
        print("check, on a plain mutex pool with futures; targets: 100,000 and 1.8x", flush=True)
        script = HERE.parents[1] / "stress/benchmarks/check_speed.py"
        subprocess.run([sys.executable, script, self.options.poolcheck], check=True)

    def steps(self):
        steps = 3 * 6000
        print("Threads  untouched heap  ns a step")
        for threads, kibibytes in [(3, 100), (30, 100), (200, 100), (3, 100 << 10)]:
            rate = self.rate(PROGRAMS / "step_cost.cpp", [threads, kibibytes])
            print(f"{threads:>7}{kibibytes:>12,} KiB{1e9 / rate / steps:>11.0f}")

    def pools(self):
        print("Built-in pool  schedules/s  steps a schedule")
        listing = subprocess.run([self.options.poolcheck, "list", "builtins"], capture_output=True, text=True, check=True)
        for name in re.findall(r"^  (\S+)", listing.stdout, re.MULTILINE):
            report = self.search("check", "--builtin", name, "--seed", "1", "--time", "6", "--jobs", "1", statuses=(0, 1, 3))
            engine = report["engines"]["controlled"]
            if engine["gave_up"]:
                print(f"{name:<15}{engine['gave_up']}")
                continue
            schedules = engine["schedules"]
            print(f"{name:<15}{schedules / engine['seconds']:>11,.0f}{engine['steps'] / schedules:>18,.0f}", flush=True)

    def first_failure(self, program, arguments, seed, seconds):
        report = self.report(program, arguments, "--fail-fast", "--seed", str(seed), "--time", str(seconds))
        first = min((finding["first_schedule"] for finding in report["findings"]), default=None)
        return first, report["engines"]["controlled"]["seconds"]

    def depth(self):
        print(f"Schedules to the first failure, mean of {len(SEEDS)} seeds")
        for name, program, arguments, published, target in SHAPES:
            firsts = [self.first_failure(PROGRAMS / program, arguments, seed, 10)[0] for seed in SEEDS]
            mean = "not always found" if None in firsts else f"{statistics.mean(firsts):.1f}"
            print(f"{name:<24}{mean:>8}   target {target:<5} published: {published}")

    def aba(self):
        runs = [self.first_failure(PROGRAMS / "aba_stack.cpp", [], seed, 60) for seed in SEEDS]
        found = [run for run in runs if run[0] is not None]
        print(f"ABA stack: found within 60 s for {len(found)} of {len(runs)} seeds", end="")
        if found:
            schedules, seconds = zip(*found)
            print(f", after {statistics.mean(schedules):,.0f} schedules on average", end="")
            print(f" and {max(seconds):.1f} s at most", end="")
        print("; published: SURW about 370,000, and not always")


def main():
    parts = ["speed", "check", "steps", "pools", "depth", "aba"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("poolcheck", help="the program to measure")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=5, help="of the speed comparison")
    parser.add_argument("--standard", default=PROGRAMS / "standard.cpp", help="its workload")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.only or parts:
            getattr(Bench(options, scratch), part)()
            print(flush=True)


if __name__ == "__main__":
    main()
