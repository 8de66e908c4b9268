#!/usr/bin/env python3
"""Weakens the reference pool's memory orders one at a time, and shows that poolcheck notices.

    pool/tests/weaken_orders.py POOLCHECK [PATTERN]

Each mutant is compiled anew, so this is run on demand. It exits 1 if one survives.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DETAIL = "poolcheck/pool/detail"
VARIANTS = ("block", "block, posted")

# (name, file, the call up to where its order goes, the weaker order), and then the case of
# scheduled.cpp to run in place of `check`, if any. A call that names no order is seq_cst.
MUTANTS = [
    ("push reads the stamp", "ring.hpp", "if (slot.stamp.load(", "relaxed"),
    ("push publishes the job", "ring.hpp", "stamp.store(lap + 1", "relaxed"),
    ("take reads the stamp", "ring.hpp", "].stamp.load(", "relaxed"),
    ("take frees the slot", "ring.hpp", "stamp.store(lap_of(head) + lap_", "relaxed"),
    ("push claims its slot", "ring.hpp", "compare_exchange_strong(tail, after(tail)", "acq_rel"),
    ("take claims its slot", "ring.hpp", "compare_exchange_strong(head, after(head)", "acq_rel"),
    ("a sleeper reads the tail", "ring.hpp", "count_of(tail_.load(", "acquire"),
    ("a sleeper reads the head", "ring.hpp", "count_of(head_.load(", "acquire"),
    ("a submit looks for sleepers", "crew.hpp", "should_call() const { return callable_.load(",
     "acquire"),
    ("a submit looks for searchers", "crew.hpp", "&& searching_.load(", "acquire"),
    ("a worker says that it sleeps", "crew.hpp", "flag.store(value", "release"),
    ("a waiter raises its flag", "event.hpp", "word_.fetch_or(kAwaited", "acq_rel"),
    ("a notifier reads the flag", "event.hpp", "return (word_.load(", "acquire"),
    ("a sleeper is called", "crew.hpp", "seat.asleep.store(false", "release"),
    ("a sleeper sees the call", "crew.hpp", "!seat.asleep.load(", "acquire"),
    ("a worker goes idle", "activity.hpp", "busy_.fetch_sub(1", "relaxed"),
    ("a waiter reads the busy count", "activity.hpp", "busy_.load(", "relaxed"),
    ("a future becomes ready", "shared_state.hpp", "kReady - kReference : kReady", "relaxed"),
    ("a future is seen to be ready", "shared_state.hpp", "ready() const { return (word_.load(",
     "relaxed"),
    ("a future is released", "shared_state.hpp", "word_.fetch_sub(kReference", "relaxed"),
    ("a drop thaws the ring", "ring.hpp", "head_.fetch_and(~kFrozen", "relaxed",
     "the_ring_drops_its_lowest_while_it_moves"),
    ("a child moves into a place", "places.hpp", "(vacant, address(child)", "relaxed",
     "forks_are_stolen_from_places_in_use"),
    ("a thief empties a place", "places.hpp", "word_.exchange(0", "relaxed",
     "forks_are_stolen_from_places_in_use"),
]


def weakened(text, call, order):
    comma = "" if call.endswith("(") else ", "
    pattern = re.escape(call) + r"(, )?(std::memory_order_\w+)?\)"
    result, count = re.subn(pattern, lambda _: f"{call}{comma}std::memory_order_{order})", text)
    if count != 1:
        sys.exit(f"'{call}' occurs {count} times, not once")
    return result


def first_finding(poolcheck, file, call, order, case=""):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / DETAIL).mkdir(parents=True)
        original = (ROOT / "pool/include" / DETAIL / file).read_text()
        (folder / DETAIL / file).write_text(weakened(original, call, order))
        (folder / "adapter.cpp").write_text(re.sub(
            r'^POOLCHECK_NAMED_POOL\("(.*?)".*', lambda line: line[0] if line[1] in VARIANTS else "",
            (ROOT / "adapters/reference.cpp").read_text(), flags=re.M))
        subject = ["run", ROOT / "pool/tests/scheduled.cpp"] if case else ["check", "adapter.cpp"]
        run = subprocess.run(
            [poolcheck, *subject, "--engine", "controlled", "--seed", "1",
             "--fail-fast", "--json", "report.json", "--", "-iquote", folder],
            cwd=folder, env={**os.environ, "POOL_CASE": case}, capture_output=True, text=True)
        if run.returncode not in (0, 1):
            sys.exit(run.stdout + run.stderr)
        return next(iter(json.loads((folder / "report.json").read_text())["findings"]), None)


def main(poolcheck, pattern=""):
    survivors = 0
    for name, file, call, order, *case in MUTANTS:
        if re.search(pattern, name):
            found = first_finding(Path(poolcheck).resolve(), file, call, order, *case)
            survivors += found is None
            verdict = "SURVIVED"
            if found:
                verdict = f"{found['invariant']} in schedule {found['first_schedule']:,}"
            print(f"{name:32}{order:9}{verdict}", flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
