"""On generated litmus tests, the scheduler shows just the outcomes that the C++ axioms allow, less
those that docs/scheduler.md leaves out. $LITMUS_TESTS sets how many."""
import itertools
import os
import random
import unittest
from collections import namedtuple

from harness import HELD
from subjects import PROGRAMS, SupervisorTest

RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST = 0, 2, 3, 4, 5
ORDERS = {"l": [RELAXED, ACQUIRE, SEQ_CST], "s": [RELAXED, RELEASE, SEQ_CST],
          "e": [RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST],
          "f": [ACQUIRE, RELEASE, SEQ_CST, SEQ_CST, SEQ_CST]}
Event = namedtuple("Event", "number thread kind order variable")


def generate(dice):
    """Each thread uses one variable and then, mostly, the other: the shape of the classic tests."""
    events = []
    for thread in range(dice.choice([2, 3, 3])):
        first = dice.randrange(2)
        body = [(dice.choice("lsse"), first), (dice.choice("lllse"), first ^ (dice.random() < 0.9))]
        if dice.random() < 0.5:
            body.insert(1, ("f", 0))
        events += [Event(4 * thread + index, thread, kind, dice.choice(ORDERS[kind]), variable)
                   for index, (kind, variable) in enumerate(body)]
    # The model keeps four stores, the initial one among them.
    return events if all(len(writes_to(v, events)) < 4 for v in (0, 1)) else generate(dice)


def writes_to(variable, events):
    return [event for event in events if event.kind in "se" and event.variable == variable]


def then(first, second):
    return {(a, d) for a, b in first for c, d in second if b == c}


def closure(relation):
    while more := then(relation, relation) - relation:
        relation = relation | more
    return relation


def is_irreflexive(relation):
    return all(a != b for a, b in relation)


def is_allowed(events, histories, source):
    """`histories` has each variable's writes in modification order. `source` gives what each read
    sees, where None is the initial value."""
    sequenced = {(a, b) for a, b in itertools.combinations(events, 2) if a.thread == b.thread}
    reads_from = {(write, read) for read, write in source.items() if write}
    modification = {pair for history in histories for pair in itertools.combinations(history, 2)}
    overwritten = {(read, later) for read, write in source.items() for later in histories[read.variable]
                   if later != read and (write is None or (write, later) in modification)}
    coherence = closure(reads_from | modification | overwritten)

    itself = {(event, event) for event in events}
    continues = closure(itself | {(a, b) for history in histories for a, b in zip(history, history[1:])
                                  if b.kind == "e" or a.thread == b.thread})
    releases = {(a, b) for a, b in itself | sequenced if a.order >= RELEASE and (a == b or a.kind == "f")}
    acquires = {(a, b) for a, b in itself | sequenced
                if b.order not in (RELAXED, RELEASE) and (a == b or b.kind == "f")}
    happens_before = closure(sequenced | then(then(then(releases, continues), reads_from), acquires))

    seq_cst = {(event, event) for event in events if event.order == SEQ_CST}
    after_fence = {(a, b) for a, b in happens_before if (a.kind, a.order) == ("f", SEQ_CST)}
    before_fence = {(a, b) for a, b in happens_before if (b.kind, b.order) == ("f", SEQ_CST)}
    single_order = then(then(seq_cst | after_fence, coherence), seq_cst | before_fence)
    # C++ needs only the single order to have no cycle. The scheduler runs all in one sequence.
    return (is_irreflexive(coherence) and is_irreflexive(then(happens_before, coherence)) and
            is_irreflexive(closure(sequenced | reads_from | modification | single_order)))


def allowed_outcomes(events):
    loads = [event for event in events if event.kind == "l"]
    outcomes = set()
    for histories in itertools.product(*(itertools.permutations(writes_to(v, events)) for v in (0, 1))):
        exchanged = {write: before for history in histories
                     for before, write in zip((None, *history), history) if write.kind == "e"}
        for seen in itertools.product(*((None, *histories[load.variable]) for load in loads)):
            source = {**exchanged, **dict(zip(loads, seen))}
            outcome = ["-"] * 16
            for read, write in source.items():
                outcome[read.number] = chr(ord("a") + (write.number + 1 if write else 0))
            if "".join(outcome) not in outcomes and is_allowed(events, histories, source):
                outcomes.add("".join(outcome))
    return outcomes


class MemoryModel(SupervisorTest):
    def test_outcomes_are_those_of_the_axioms(self):
        dice = random.Random(1)
        for _ in range(int(os.environ.get("LITMUS_TESTS", 60))):
            events = generate(dice)
            threads = ["".join(f"{event.kind}{event.order}{event.variable}" for event in group)
                       for _, group in itertools.groupby(events, lambda event: event.thread)]
            with self.subTest(" ".join(threads)):
                log = self.write("outcomes", bytes(16384))
                self.poolcheck("run", PROGRAMS / "litmus.c", *(f"--arg={word}" for word in (log, *threads)),
                               "--exhaustive", "--preemptions", 5, "--jobs", 1, "--time", 200, status=HELD)
                self.assertEqual(set(log.read_text().rstrip("\0").split()), allowed_outcomes(events))


if __name__ == "__main__":
    unittest.main()
