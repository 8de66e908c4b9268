"""`check` and `init` on bare headers; `list` and `explain`."""
import re
import shutil
import unittest
from pathlib import Path

from harness import BAD_INPUT, INCONCLUSIVE, ROOT, VIOLATED, EndToEnd

BUDGET = ("--ci", "--schedules", 5_000)


class Inference(EndToEnd):
    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).parent / "pools", self.folder, dirs_exist_ok=True)

    def check_shape(self, name, **options):
        return self.report("check", "shapes.hpp", "--class", name, *BUDGET, **options)

    def test_a_bug_is_found_and_replayed_in_a_header_with_a_bom_and_crlf(self):
        self.copy_example("first-bug")
        text = (self.folder / "thread_pool.hpp").read_bytes()
        self.write("my pööl.h", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
        report = self.report("check", "my pööl.h", *BUDGET, status=VIOLATED)
        [finding] = report["findings"]
        self.assertEqual(finding["invariant"], "no-hang")
        self.assertRegex(finding["location"], r"^my pööl.h:\d+$")
        stacks = [part["stack"] for part in finding["steps"] + finding["waits"]]
        self.assertEqual({Path(frame["file"]).name for stack in stacks for frame in stack}, {"my pööl.h"})
        self.poolcheck("replay", finding["replay"], status=VIOLATED)

    def test_init_prints_an_adapter_for_a_pool_that_is_started_and_stopped_by_hand(self):
        adapter = self.poolcheck("init", "shapes.hpp", "--class", "ManualPool")
        for part in ("pool.init()", "~PoolAdapter() { shutdown(); }", "(std::size_t)", "// Unsure"):
            self.assertIn(part, adapter)
        self.write("adapter.cpp", adapter)
        report = self.report("check", "adapter.cpp", *BUDGET)
        self.assertNotIn("closed-refuses", report["not_exercised"])

    def test_options_a_bound_and_a_join_that_only_waits(self):
        report = self.check_shape("BoundedPool")
        self.assertIn("when_full = rejects", report["text"])
        self.assertFalse({"capacity-respected", "idle-means-idle"} & {*report["not_exercised"]})

    def test_void_futures_that_carry_refusals_and_a_wait_that_closes(self):
        report = self.check_shape("OneShotPool")
        self.assertRegex(report["text"], r"drain +pool.wait\(\)")
        self.assertFalse({"future-resolves", "closed-refuses"} & {*report["not_exercised"]})

    def test_a_dropped_backlog_is_judged_by_what_the_header_says(self):
        self.check_shape("FrankPool")
        self.assertIn("poolcheck init", self.check_shape("SilentPool", status=INCONCLUSIVE)["text"])
        [finding] = self.check_shape("FalsePool", status=VIOLATED)["findings"]
        self.assertEqual(finding["invariant"], "accepted-runs")

    def test_a_c_pool_and_the_source_beside_it(self):
        self.assertEqual(self.report("check", "c_pool.h", *BUDGET)["verdict"], "held")

    def test_what_cannot_be_inferred_is_refused_with_the_cause(self):
        self.write("none.hpp", "struct Point { int x; };")
        self.write("broken.hpp", '#include "absent.hpp"')
        for arguments, cause in ((["shapes.hpp"], "choose one with --class"),
                                 (["shapes.hpp", "--class", "Nope"], "no class Nope"),
                                 (["none.hpp"], "no class that looks like a thread pool"),
                                 (["broken.hpp"], "absent.hpp"),
                                 (["missing.hpp"], "cannot read missing.hpp"),
                                 (["c_pool.c", "--class", "X"], "needs a header")):
            with self.subTest(arguments):
                self.assertIn(cause, self.poolcheck("check", *arguments, status=BAD_INPUT))


class Glossary(EndToEnd):
    def listed(self, topic):
        return re.findall(r"^  (\S+)", self.poolcheck("list", topic), re.M)

    def test_every_contract_field_is_listed_in_order(self):
        header = (ROOT / "properties/include/poolcheck/contract.hpp").read_text()
        body = header.split("struct Contract {")[1].split("\n};")[0]
        self.assertEqual(self.listed("contract"), re.findall(r"^  \w+ (\w+) = ", body, re.M))

    def test_every_invariant_has_a_cause_and_a_fix(self):
        self.assertIn("no-hang", self.listed("invariants"))
        for name in [*self.listed("invariants"), "no-hang-3fa2"]:
            self.assertRegex(self.poolcheck("explain", name), r"(?s)Usual cause +\w.*Usual fix +\w")
        self.assertIn("no-hung", self.poolcheck("explain", "no-hung", status=BAD_INPUT))


unittest.main()
