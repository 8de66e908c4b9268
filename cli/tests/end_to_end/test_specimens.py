"""Every broken pool in adapters/specimens is caught, and no fixed twin raises an alarm."""
import json
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, HELD, ROOT, VIOLATED, EndToEnd

FOLDER = ROOT / "adapters/specimens"
SOURCES = sorted(FOLDER.glob("*.cpp"))
TEXT = "".join(source.read_text() for source in SOURCES)
SPECIMENS = {bug: invariants.split() for bug, invariants in
             re.findall(r'^SPECIMEN\(\w+,\s+(\w+),\s+"(.*)"\);', TEXT, re.MULTILINE)}
TWINS = re.findall(r"^TWIN\((\w+)\);", TEXT, re.MULTILINE)
# One program holds them all, and is always checked from one folder, so that it is compiled once.
CATALOGUE = BUILD / "specimens.cpp"


class Specimens(EndToEnd):
    @classmethod
    def setUpClass(cls):
        CATALOGUE.write_text("".join(f'#include "{source}"\n' for source in SOURCES))

    def check(self, variants, engine, schedules, *options, status):
        path = self.folder / f"{variants[0]}.json"
        text = self.poolcheck("check", CATALOGUE, "--variant", ",".join(variants), "--seed", 1,
                              "--engine", engine, "--schedules", schedules, "--json", path,
                              "--out", path.with_suffix(""), *options, status=status, cwd=BUILD)
        return {**json.loads(path.read_text()), "text": text}

    def test_each_bug_is_caught_under_its_invariant_and_shrunk(self):
        def catch(bug):
            return self.check([bug], "controlled", 20_000, "--jobs", 1, "--fail-fast",
                              "--only", ",".join(SPECIMENS[bug]), status=VIOLATED)

        catch("three_bugs")  # Alone, since it may have to compile the catalogue.
        with ThreadPoolExecutor(4) as threads:
            reports = {bug: threads.submit(catch, bug) for bug in SPECIMENS}
        for bug, future in reports.items():
            with self.subTest(bug):
                report = future.result()
                self.assertLessEqual(report["findings"][0]["operations"], 5, report["text"])

    def test_three_bugs_give_three_findings(self):
        report = self.check(["three_bugs"], "controlled", 50_000, status=VIOLATED)
        self.assertCountEqual([finding["invariant"] for finding in report["findings"]],
                              SPECIMENS["three_bugs"], report["text"])

    def test_a_fault_strikes_only_when_it_is_on(self):
        bug = ["unwinds_over_joinable_threads"]
        self.check(bug, "controlled", 2000, "--faults", "none", status=HELD)
        for fault in "thread-create", "alloc":
            report = self.check(bug, "controlled", 20_000, "--faults", fault, "--fail-fast",
                                status=VIOLATED)
            self.assertEqual(report["findings"][0]["faults"], [fault])

    def test_twins_keep_every_invariant_and_each_has_a_specimen(self):
        report = self.check(TWINS, "controlled", 6000 * len(TWINS), status=HELD)
        self.assertEqual(report["not_exercised"], [])
        documented = re.findall(r"^\| `([a-z]+(?:-[a-z]+)*)` \| [A-Z].*\|.*\|$",
                                (ROOT / "docs/invariants.md").read_text(), re.MULTILINE)
        self.assertCountEqual(documented, set(sum(SPECIMENS.values(), [])))

    def test_a_sleeper_that_wakes_early_is_not_taken_for_quiet(self):
        self.check(["PollingPool"], "controlled", 150_000, "--faults", "timeout", status=HELD)

    def test_twins_raise_no_alarm_on_real_threads(self):
        quick = [twin for twin in TWINS if twin != "PollingPool"]  # It sleeps in earnest.
        self.check(quick, "native", 24 * len(quick), status=HELD)

    def test_an_adapter_is_valid_as_cxx17(self):
        self.call("c++", "-std=c++17", "-pedantic-errors", "-Wall", "-Wextra", "-Werror",
                  "-fsyntax-only", "-I", BUILD / "include", FOLDER / "wait_hangs.cpp")

    def test_the_catalogue_lists_every_specimen(self):
        listed = re.findall(r"^\|.*\| `(\w+)` \|.*\| `(.*)` \|$", (FOLDER / "README.md").read_text(),
                            re.MULTILINE)
        self.assertEqual({bug: names.split("`, `") for bug, names in listed}, SPECIMENS)


if __name__ == "__main__":
    unittest.main()
