"""`survey`, and the packaged pools against the matrix and the findings in docs/survey.md."""
import json
import re
import shutil
import unittest
from pathlib import Path

from harness import BAD_INPUT, ROOT, EndToEnd

# What each packaged pool must show, and how many schedules that takes. Spinners are slow.
PACKAGED = {
    "asio": (4_000, {"no-hang"}),
    "boost-thread": (4_000, {"accepted-runs"}),
    "cthreadpool": (100, {"no-data-race"}),
    "eigen": (100, {"no-use-after-free"}),
    "glib": (4_000, set()),
    "httplib": (4_000, {"no-crash"}),
    "libuv": (32, set()),  # Its threads are made once a process, so the fault seldom strikes.
    "poco": (4_000, {"accepted-runs"}),
    "qt": (4_000, {"no-hang"}),
    "rvaser": (4_000, {"no-crash"}),
    "tbb": (100, set()),
}


def documented_findings():
    """From the table of findings: for each pool, the invariants and the fault that each needs."""
    rows = re.findall(r"^\| `([\w-]+)` \| (`.*?`) \| (`[\w-]+`|None) \|",
                      (ROOT / "docs/survey.md").read_text(), re.M)
    return {(pool, invariant, fault.strip("`"))
            for pool, invariants, fault in rows for invariant in re.findall(r"`(.*?)`", invariants)}


class Survey(EndToEnd):
    def survey(self, *arguments, status):
        text = self.poolcheck("survey", "--json", "survey.json", *arguments, status=status)
        return text, json.loads((self.folder / "survey.json").read_text())["pools"]

    def test_every_packaged_pool_gets_a_verdict_and_only_confirmed_findings(self):
        builtins = {path.stem for path in (ROOT / "adapters").glob("*.cpp")}
        self.assertEqual(builtins - {"reference"}, set(PACKAGED))
        confirmed = documented_findings()
        for name, (schedules, expected) in PACKAGED.items():
            with self.subTest(name):
                engine = "native" if name == "libuv" else "all"  # Its loop waits in epoll.
                text, [pool] = self.survey("--builtin", name, "--ci", "--schedules", schedules,
                                           "--engine", engine, status=None)
                report = pool["report"]
                self.assertIn(report["verdict"], ("held", "violated"), text)
                if name != "libuv":
                    self.assertGreater(report["engines"]["controlled"]["schedules"], 0)
                self.assertLessEqual(expected, {each["invariant"] for each in report["findings"]}, text)
                for finding in report["findings"]:
                    causes = {(name, finding["invariant"], fault) for fault in ["None", *finding["faults"]]}
                    self.assertTrue(causes & confirmed, text)

    def test_a_pool_that_does_not_build_costs_the_others_nothing(self):
        shutil.copytree(Path(__file__).parent / "pools", self.folder, dirs_exist_ok=True)
        self.write("a|b.hpp", "struct Point {};")
        text, pools = self.survey("a|b.hpp", "c_pool.h", "--ci", "--schedules", 500, "--markdown", "matrix.md", status=BAD_INPUT)
        self.assertIn("looks like a thread pool", pools[0]["failure"])
        self.assertEqual(pools[1]["report"]["verdict"], "held")
        matrix = (self.folder / "matrix.md").read_text()
        self.assertIn(matrix, text)
        self.assertRegex(matrix, r"\| Invariant +\| a\\\|b.hpp +\| c_pool.h")
        self.assertRegex(matrix, r"\| accepted-runs +\| +\| ok +\|")
        self.assertRegex(matrix, r"\| pause-holds +\| +\| - +\|")

    def test_a_library_that_is_missing_is_named_by_its_package(self):
        self.write("hidden/uv.h", '#include "no such header"')
        text = self.poolcheck("check", "--builtin", "libuv", "--", "-Ihidden", status=BAD_INPUT)
        self.assertIn("apt-get install libuv1-dev", text)


unittest.main()
