"""`check` on the reference pool, on two packaged pools and on the README's example."""
import unittest

from harness import HELD, POOLCHECK, VIOLATED, EndToEnd, fenced_blocks


class Pools(EndToEnd):
    def test_the_reference_pool_holds_and_the_report_says_what_was_covered(self):
        report = self.report("check", "--builtin", "reference", "--time", 3, "--seed", 1)
        self.assertEqual((report["verdict"], report["findings"]), ("held", []))
        self.assertGreater(report["engines"]["controlled"]["schedules"], 0)
        self.assertGreater(report["engines"]["native"]["schedules"], 0)
        self.assertRegex(report["text"], r"\n  held +future-resolves")

    def assert_fails_when_a_thread_cannot_be_created(self, pool):
        report = self.report("check", "--builtin", pool, "--ci", "--schedules", 20_000,
                             status=VIOLATED)
        for finding in report["findings"]:
            self.assertEqual(finding["faults"], ["thread-create"], report["text"])
            self.assertLessEqual(finding["operations"], 2)
        self.assertNotIn("/include/c++/", report["text"])
        finding = next(f for f in report["findings"] if f["invariant"] in ("no-hang", "no-crash"))
        replays = {self.poolcheck("replay", finding["replay"], status=VIOLATED).split("  Found")[0]
                   for _ in range(100)}
        self.assertEqual(len(replays), 1)

    def test_rvaser(self):
        self.assert_fails_when_a_thread_cannot_be_created("rvaser")

    def test_asio(self):
        self.assert_fails_when_a_thread_cannot_be_created("asio")

    def test_the_readme_shows_the_real_output(self):
        [shown] = fenced_blocks("README.md", "console")
        command, *lines = shown.splitlines()
        self.copy_example("first-bug")
        self.environment["PATH"] = f"{POOLCHECK.parent}:{self.environment['PATH']}"
        output = self.call(*command.split()[1:], status=VIOLATED)
        for line in lines:
            if line.strip() != "...":
                self.assertIn(line, output)

    def test_a_lost_wake_up_is_explained_and_its_fix_is_confirmed(self):
        self.copy_example("first-bug")
        report = self.report("check", "adapter.cpp", "--ci", "--schedules", 20_000, status=VIOLATED)
        [finding] = report["findings"]
        self.assertEqual(finding["invariant"], "no-hang")
        self.assertLessEqual(finding["operations"], 2)
        self.assertRegex(report["text"], r"came too early: main sent it .*thread_pool.hpp:34")

        self.replace("thread_pool.hpp", "stopping_ = true;",
                     "{ const std::lock_guard lock(mutex_); stopping_ = true; }")
        self.poolcheck("replay", finding["replay"], "--schedules", 2_000, status=HELD)
        self.poolcheck("check", "adapter.cpp", "--ci", "--schedules", 50_000, status=HELD)


unittest.main()
