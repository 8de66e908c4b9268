"""A known finding excuses its own cause and no other."""
import json
import unittest

from harness import HELD, VIOLATED
from subjects import LOOKALIKES, POOL, PROGRAM, PROGRAMS, TANGLED, Searching, ids


class Causes(Searching):
    def assert_told_apart(self, subject, one, other):
        alone = {}
        for bug in one, other:
            report = self.search(subject, bug, "--write-baseline", self.folder / f"{bug}.json")
            alone[bug] = self.only_finding(report)["id"]
        self.assertNotEqual(alone[one], alone[other])
        for known, new in (one, other), (other, one):
            baseline = ("--baseline", self.folder / f"{known}.json")
            again = self.search(subject, known, *baseline, "--seed", 7, "--jobs", 3, status=HELD)
            self.assertEqual(ids(again), [alone[known]])
            both = self.search(subject, f"{one} {other}", *baseline)
            self.assertEqual([f["id"] for f in both["findings"] if not f["known"]], [alone[new]])

    def test_two_ways_to_lose_a_task(self):
        for variant in "plain", "futures", "pointers":
            with self.subTest(variant):
                self.assert_told_apart((*POOL, "--variant", variant), "leaves-backlog", "sheds-load")
            for baseline in self.folder.glob("*-*.json"):
                baseline.unlink()

    def test_two_ways_to_stop_waiting_too_soon(self):
        self.assert_told_apart((*POOL, "--variant", "plain"), "overlooks-queued", "overlooks-running")

    def test_two_functions_that_turn_an_argument_down(self):
        self.assert_told_apart(TANGLED, "sheds-backlog", "sheds-fourth")
        for bug, function in ("sheds-backlog", "post"), ("sheds-fourth", "admit"):
            finding = self.only_finding(self.search(TANGLED, bug))
            self.assertEqual(finding["frame"]["function"], f"TangledPool::{function}")
            self.assertEqual(finding["excused_by"], "")

    def test_how_the_pool_later_ends_is_no_part_of_a_drop(self):
        found = [ids(self.search(TANGLED, "sheds-backlog", "--seed", seed)) for seed in range(1, 9)]
        self.assertEqual(found, [found[0][:1]] * len(found))

    def test_a_hang_does_not_shrink_into_an_easier_one(self):
        self.assert_told_apart(TANGLED, "stops-unlocked", "inverts-locks")

    def test_a_known_loss_does_not_explain_workers_that_leave_an_open_pool(self):
        self.search(TANGLED, "sheds-backlog", "--write-baseline", self.folder / "known.json")
        report = self.search(TANGLED, "sheds-backlog retires", "--baseline", self.folder / "known.json",
                             schedules=30_000)
        self.assertIn("no-hang", [f["invariant"] for f in report["findings"] if not f["known"]])

    def test_a_replay_keeps_to_its_own_bug(self):
        for finding in self.search(TANGLED, "sheds-backlog sheds-fourth")["findings"]:
            self.environment["BUGS"] = "sheds-backlog sheds-fourth"
            again = self.report("replay", finding["replay"], status=VIOLATED)
            self.assertEqual(ids(again), [finding["id"]])
            is_fourth = finding["frame"]["function"].endswith("admit")
            self.environment["BUGS"] = "sheds-backlog" if is_fourth else "sheds-fourth"
            fixed = self.report("replay", finding["replay"], "--schedules", 2000, status=None)
            self.assertNotRegex(fixed["notes"][0], "recurs|still there")

    def test_two_reasons_for_one_exit_status(self):
        for way in "quiet", "logged":
            with self.subTest(way):
                self.assert_told_apart(PROGRAM, f"{way}-apples", f"{way}-pears")

    def test_bugs_that_end_in_one_function_or_line(self):
        for kind in "cycle", "spin", "check", "macro", "thrown", "lambda", "overload", "line", "library":
            with self.subTest(kind):
                self.assert_told_apart(LOOKALIKES, f"{kind}-apples", f"{kind}-pears")

    def test_ids_do_not_depend_on_the_optimiser(self):
        for bugs in ("library-apples library-pears cycle-apples cycle-pears lambda-apples",
                     "built macro-apples check-apples spin-apples thrown-apples overload-apples"):
            plain, optimised = (ids(self.search(LOOKALIKES, bugs, "--", level)) for level in ("-O0", "-O2"))
            self.assertEqual(plain, optimised)
            self.assertEqual(len(plain), len(bugs.split()))

    def test_known_failures_do_not_use_up_the_budget(self):
        for subject, bug in (LOOKALIKES, "spin-apples"), (TANGLED, "inverts-locks stops-unlocked"):
            self.assertEqual(self.search(subject, bug)["engines"]["controlled"]["schedules"], 3000)

    def test_a_cycle_is_no_lack_of_parallelism(self):
        report = self.search(TANGLED[:4], "inverts-locks")
        self.assertEqual(self.only_finding(report)["invariant"], "no-hang")

    def test_a_later_shard_leaves_the_corpus_as_it_is(self):
        corpus = self.folder / "corpus"
        first = self.search(LOOKALIKES, "check-apples", "--corpus", corpus)
        self.assertIn("no failure to retry", first["notes"][0])
        [file] = corpus.iterdir()
        saved = file.read_text()
        self.search(LOOKALIKES, "check-apples", "--corpus", corpus, "--shard", "2/2", schedules=5000)
        self.assertEqual(file.read_text(), saved)

    def test_what_a_program_makes_up_as_it_runs_is_no_part_of_the_cause(self):
        self.assert_told_apart(PROGRAM, "printed-apples", "printed-pears")

    def test_ids_survive_edits_that_move_lines(self):
        for subject, bugs in [((*POOL, "--variant", "futures"), "sheds-load overlooks-running"),
                              (PROGRAM, "quiet-apples logged-pears"),
                              (LOOKALIKES, "lambda-apples overload-pears check-apples spin-pears")]:
            text = (PROGRAMS / subject[1]).read_text()
            self.write(subject[1], "\ufeff\n\n" + text.replace("\n  ", "\r\n\t"))
            self.assertEqual(ids(self.search(subject, bugs, cwd=".")), ids(self.search(subject, bugs)))

    def test_merged_shards_are_one_run(self):
        def essence(report):
            del report["engines"]["controlled"]["seconds"], report["text"]
            for finding in report["findings"]:
                recording = json.loads((self.folder / finding.pop("replay")).read_text())
                finding["decisions"] = recording["decisions"]
            return report

        search = (POOL, "leaves-backlog sheds-load overlooks-queued")
        whole = essence(self.search(*search))
        for shard in 1, 2, 3:
            self.write(f"{shard}.json", json.dumps(self.search(*search, "--shard", f"{shard}/3")))
        merged = self.report("merge", "2.json", "3.json", "1.json", status=VIOLATED)
        self.assertEqual(essence(merged), whole)


if __name__ == "__main__":
    unittest.main()
