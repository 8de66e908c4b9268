"""<poolcheck/gtest.hpp>, in a program built as poolcheck_instrument() builds one."""
import json
import re
import unittest

from harness import BUILD, VIOLATED
from subjects import PROGRAMS, SupervisorTest


class GoogleTest(SupervisorTest):
    def test_findings_are_ordinary_test_failures(self):
        self.call("c++", "-std=c++17", "-g1", "-fsanitize=thread", "-I", BUILD / "include", "-c",
                  PROGRAMS / "google_tests.cpp", "-o", "tests.o")
        self.call("c++", "tests.o", "-no-pie", "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset",
                  BUILD / "lib/libpoolcheck_controlled.so", "-lgtest_main", "-lgtest", "-o", "tests",
                  f"-Wl,-rpath,{BUILD / 'lib'}")
        self.environment["GTEST_OUTPUT"] = "json:results.json"
        self.call("./tests", status=1)
        del self.environment["GTEST_OUTPUT"]

        suites = json.loads((self.folder / "results.json").read_text())["testsuites"]
        tests = {f"{suite['name']}.{test['name']}": test
                 for suite in suites for test in suite["testsuite"]}
        failures = {name: test["failures"][0]["failure"] for name, test in tests.items()
                    if "failures" in test}
        self.assertEqual(sorted(failures), ["Counter.LosesAnUpdate", "Hanging.no_hang"])
        self.assertEqual(len(tests), 4 + 24)
        self.assertEqual(tests["Hanging.accepted_runs"]["result"], "COMPLETED")
        self.assertEqual(tests["Hanging.pause_holds"]["result"], "SKIPPED")
        self.assertEqual(tests["Counter.Skips"]["result"], "SKIPPED")
        self.assertIn("Expected equality", failures["Counter.LosesAnUpdate"])
        self.assertIn("Lost wake-up", failures["Hanging.no_hang"])
        for message in failures.values():
            self.poolcheck("replay", re.search(r"replay (\S+\.json)", message)[1], status=VIOLATED)

        # Both end in the same exit status, yet one in a baseline must not excuse the other.
        both = self.report("run", "--exe", "tests", "--ci", "--schedules", 2000, "--",
                           "--gtest_filter=Counter.Loses*", status=VIOLATED)
        sentences = " ".join(finding["sentence"] for finding in both["findings"])
        self.assertEqual(set(re.findall(r"Counter\.\w+", sentences)),
                         {"Counter.LosesAnUpdate", "Counter.LosesAnother"})
        self.assertEqual(len({finding["id"] for finding in both["findings"]}), 2)
        self.assertRegex(both["findings"][0]["location"], r"^google_tests.cpp:\d+$")


if __name__ == "__main__":
    unittest.main()
