"""The reference pool's promises that lie outside the contract hold under the scheduler."""
import re
import unittest

from harness import ROOT, EndToEnd

PROGRAM = ROOT / "pool/tests/scheduled.cpp"


class ReferencePool(EndToEnd):
    def test_every_scheduled_case_holds(self):
        cases = re.findall(r"^ +CASE\((\w+)\),", PROGRAM.read_text(), re.M)
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case):
                self.environment["POOL_CASE"] = case
                self.poolcheck("run", PROGRAM, "--engine", "controlled", "--seed", 1,
                               "--schedules", 5000, "--time", 100)

    def test_shutdown_is_proved_up_to_two_preemptions(self):
        for scenario in ("drill", "submit-against-close"):
            with self.subTest(scenario):
                proof = self.poolcheck("check", "--builtin", "reference", "--variant", "block",
                                       "--exhaustive", "--preemptions", 2, "--scenario", scenario,
                                       "--faults", "none", "--time", 200)
                self.assertRegex(proof, r"no violation in any schedule[^.]* up to\s+2\s")


if __name__ == "__main__":
    unittest.main()
