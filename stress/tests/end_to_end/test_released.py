"""Files that earlier releases wrote still work. They are as they were written: never edit them."""
import json
import shutil
import unittest

from harness import HELD, VIOLATED
from subjects import LOOKALIKES, POOL, PROGRAM, PROGRAMS, Searching, ids

RELEASED = PROGRAMS.parent / "released"


class Released(Searching):
    def test_a_short_id_excuses_what_it_did_until_it_is_rewritten(self):
        for subject, name, bug, other in [
                (POOL, "pool-baseline.json", "leaves-backlog", "sheds-load"),
                (PROGRAM, "exit-baseline.json", "logged-apples", "logged-pears")]:
            baseline = ("--baseline", shutil.copy(RELEASED / "0.1.0" / name, self.folder))
            report = self.search(subject, f"{bug} {other}", *baseline, status=HELD)
            self.assertEqual(report["stale_baseline"], [])
            self.assertIn("--write-baseline", report["text"])
            self.search(subject, bug, *baseline, "--write-baseline", baseline[1], status=HELD)
            self.assertNotIn("--write-baseline", self.search(subject, bug, *baseline, status=HELD)["text"])
            self.search(subject, f"{bug} {other}", *baseline)

    def test_ids_stay_as_they_were(self):
        for subject, name, bugs in [
                (POOL, "pool-baseline.json", "leaves-backlog"),
                (LOOKALIKES, "program-baseline.json",
                 "library-apples cycle-apples lambda-apples spin-apples thrown-apples")]:
            baseline = RELEASED / "0.2.0" / name
            report = self.search(subject, bugs, "--baseline", baseline, status=HELD)
            self.assertEqual(ids(report), ids({"findings": json.loads(baseline.read_text())["known"]}))

    def test_a_wake_up_that_is_lost_through_a_race_keeps_its_id_and_replays(self):
        self.mishap("racy-wake", "--baseline", RELEASED / "0.2.1/racy-wake-baseline.json", status=HELD)
        report = self.report("replay", RELEASED / "0.2.1/racy-wake-replay.json", "--directory", PROGRAMS,
                             status=VIOLATED)
        self.assertIn("decision for decision", report["notes"][0])

    def test_a_replay_file_recurs_decision_for_decision(self):
        for name, bug in [("0.1.0/replay.json", "leaves-backlog"),
                          ("0.2.0/pool-replay.json", "leaves-backlog"),
                          ("0.2.0/spin-replay.json", "spin-apples")]:
            with self.subTest(name):
                self.environment["BUGS"] = bug
                report = self.report("replay", RELEASED / name, "--directory", PROGRAMS,
                                     status=VIOLATED)
                self.assertIn("decision for decision", report["notes"][0])
                recorded = json.loads((RELEASED / name).read_text())["id"]
                self.assertTrue(self.only_finding(report)["id"].startswith(recorded))

    def test_a_replay_file_outlives_a_memory_model_that_allowed_less(self):
        report = self.report("replay", RELEASED / "0.2.0/fence-replay.json", "--directory", PROGRAMS,
                             status=VIOLATED)
        self.assertIn("decision for decision", report["notes"][0])

    def test_a_report_is_read_whole(self):
        for path in sorted(RELEASED.glob("*/report.json")):
            with self.subTest(path.parent.name):
                read = self.report("merge", path, status=VIOLATED)
                del read["text"]
                if path.parent.name == "0.1.0":
                    del read["sightings"]
                    for finding in read["findings"]:
                        self.assertEqual(finding.pop("known_as"), "")
                for event in (event for finding in read["findings"] for event in finding["events"]):
                    self.assertEqual(event.pop("stack"), [])
                self.assertEqual(read, json.loads(path.read_text()))


if __name__ == "__main__":
    unittest.main()
