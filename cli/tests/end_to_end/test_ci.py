"""The CI options, and each report format as an independent parser reads it."""
import json
import os
import re
import unittest
from urllib.parse import unquote
from xml.etree import ElementTree

from harness import (BAD_INPUT, COUNTER, EXAMPLES, HELD, INCONCLUSIVE, POOLCHECK, ROOT, VIOLATED,
                     EndToEnd)

QUICK = ("--ci", "--schedules", 200)
POOL = ("check", EXAMPLES / "first-bug/adapter.cpp", "--schedules", 20_000)
AWKWARD_NAME = "src/a <&>, 100%.c"
AWKWARD_OUTPUT = r'fputs("]]></failure>&amp; ```\n::error::forged \033[31m \xff é\n", stderr);'


def essence(report):
    return (report["verdict"], report["engines"]["controlled"]["schedules"],
            [(f["id"], f["first_schedule"], f["operations"]) for f in report["findings"]])


class Formats(EndToEnd):
    def setUp(self):
        super().setUp()
        self.write(".git/HEAD", "")
        self.write(AWKWARD_NAME, "#include <stdio.h>" + COUNTER.replace(
            "pthread_t thread;", "pthread_t thread; " + AWKWARD_OUTPUT))
        self.environment["GITHUB_STEP_SUMMARY"] = str(self.write("summary.md", "earlier\n"))

    def search(self, *options, status=VIOLATED):
        return self.poolcheck("run", "../" + AWKWARD_NAME, *QUICK, *options, cwd="src",
                              status=status)

    def test_junit(self):
        self.search("--junit", "../junit.xml")
        suite = ElementTree.parse(self.folder / "junit.xml").find("testsuite")
        names = [case.get("name") for case in suite.iter("testcase")]
        self.assertEqual((int(suite.get("tests")), suite.get("failures")), (len(set(names)), "1"))
        failure = suite.find("testcase[@name='no-data-race']/failure")
        self.assertIn("]]></failure>&amp;", failure.text)
        self.assertIn("\\x1b[31m \\xff é", failure.text)

    def test_sarif(self):
        self.search("--sarif", "../log.sarif")
        log = json.loads((self.folder / "log.sarif").read_text())
        self.assertEqual(log["version"], "2.1.0")
        [run] = log["runs"]
        [result] = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "no-data-race")
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/a%20%3C%26%3E%2C%20100%25.c")
        self.assertEqual(place["region"]["startLine"], 9)
        flows = result["codeFlows"][0]["threadFlows"]
        orders = sorted(step["executionOrder"] for flow in flows for step in flow["locations"])
        self.assertEqual((len(flows), orders), (2, list(range(1, len(orders) + 1))))

    def test_github(self):
        output = self.search("--github")
        obeyed = re.sub(r"::stop-commands::(\w+)\n.*?\n::\1::\n", "", output, flags=re.S)
        file = re.fullmatch(r"::error file=([^,:]*),line=9,title=[^,:]*::.*\n", obeyed).group(1)
        self.assertEqual(unquote(file), AWKWARD_NAME)
        summary = (self.folder / "summary.md").read_text()
        self.assertTrue(summary.startswith("earlier\n## poolcheck: ../src/a \\<\\&\\>"), summary)
        self.assertRegex(summary, r"(?s)\n````text\n.*&amp; ```\n.*\n````\n")

    def test_no_format_shows_inconclusive_as_a_pass(self):
        self.write(AWKWARD_NAME, "int main(void) { return 0; }")
        output = self.search("--github", "--junit", "../junit.xml", "--sarif", "../log.sarif",
                             "--write-baseline", "../known.json", status=INCONCLUSIVE)
        self.assertIn("::error title=poolcheck is inconclusive::", output)
        self.assertEqual(ElementTree.parse(self.folder / "junit.xml").getroot().get("errors"), "1")
        run = json.loads((self.folder / "log.sarif").read_text())["runs"][0]
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertFalse((self.folder / "known.json").exists())


class Gating(EndToEnd):
    def test_a_baseline_excuses_one_cause_wherever_it_moves(self):
        self.write("a.c", COUNTER)
        self.poolcheck("run", "a.c", *QUICK, "--write-baseline", "known.json", status=VIOLATED)
        known = ("run", "a.c", *QUICK, "--baseline", "known.json")
        self.write("a.c", "\n\n\n" + COUNTER)
        self.assertIn("known: ", self.poolcheck(*known, status=HELD))
        self.assertIn("stale", self.poolcheck(*known, "--", "-DLOCKED", status=HELD))
        self.poolcheck(*known, "--", "-Dadd=another_function", status=VIOLATED)

    def test_only_a_whole_search_drops_entries_from_a_baseline(self):
        self.write("a.c", COUNTER)
        old = {"id": "no-hang-0000", "function": "elsewhere"}
        file = self.write("known.json", json.dumps({"format": 1, "known": [old]}))
        search = ("run", "a.c", "--write-baseline", file)
        self.poolcheck(*search, *QUICK, "--fail-fast", status=VIOLATED)
        race, kept = json.loads(file.read_text())["known"]
        self.assertEqual(kept, old)
        for partial in ((*QUICK, "--only", "no-crash"), (*QUICK, "--skip", "no-hang"),
                        (*QUICK, "--shard", "2/2"), (*QUICK, "--memory-checks", "off"),
                        ("--time", 0.2, "--engine", "controlled")):
            self.poolcheck(*search, "--baseline", file, *partial)
            self.assertEqual(json.loads(file.read_text())["known"], [race, old], partial)
        self.poolcheck(*search, "--baseline", file, *QUICK)
        self.assertEqual(json.loads(file.read_text())["known"], [race])
        file.write_text("notes")
        self.poolcheck(*search, *QUICK, status=BAD_INPUT)
        self.assertEqual(file.read_text(), "notes")

    def test_invariants_can_be_chosen_and_required(self):
        self.poolcheck(*POOL, "--ci", "--skip", "no-hang,no-crash", status=HELD)
        self.poolcheck(*POOL, "--ci", "--only", "no-hang", "--only", "no-crash", status=VIOLATED)
        output = self.poolcheck(*POOL, "--ci", "--skip", "no-hang", "--require", "pause-holds",
                                status=INCONCLUSIVE)
        self.assertRegex(output, "inconclusive: .*pause-holds")

    def test_the_corpus_is_retried_first(self):
        self.poolcheck(*POOL, "--ci", "--corpus", "corpus", status=VIOLATED)
        self.poolcheck(*POOL[:2], "--ci", "--schedules", 1, "--corpus", "corpus", status=VIOLATED)

    def test_a_replay_finds_code_whose_path_is_not_utf8(self):
        name = os.fsdecode(b"caf\xe9")
        source = self.write(f"{name}/{name}.c", COUNTER)
        self.poolcheck("run", source, *QUICK, f"--arg={name}", "--", f"-I{source.parent}",
                       status=VIOLATED, cwd=name)
        [file] = source.parent.glob("poolcheck-out/*.json")
        self.assertIn("decision for decision", self.poolcheck("replay", file, status=VIOLATED))
        self.assertIn("is not a folder",
                      self.poolcheck("replay", file, "--out", source / "out", status=BAD_INPUT))


class Sharding(EndToEnd):
    def setUp(self):
        super().setUp()
        self.whole = essence(self.report(*POOL, "--ci", "--jobs", 1, status=VIOLATED))
        self.environment["PATH"] = f"{self.folder}:{POOLCHECK.parent}:{self.environment['PATH']}"

    def test_jobs_do_not_change_the_findings(self):
        self.assertEqual(essence(self.report(*POOL, "--ci", "--jobs", 5, status=VIOLATED)),
                         self.whole)

    def test_under_gnu_parallel(self):
        self.call("parallel", "--quote", "poolcheck", *POOL, "--shard", "{}/3", "--json", "{}.json",
                  ":::", 1, 2, 3, status=None)
        merged = self.report("merge", "3.json", "1.json", "2.json", status=VIOLATED)
        self.assertEqual(essence(merged), self.whole)
        self.poolcheck("merge", "1.json", "1.json", "2.json", status=BAD_INPUT)

    def test_the_slurm_template(self):
        self.write("sbatch", """#!/bin/bash
            while [[ $1 == --* ]]; do [[ $1 == --array=* ]] && count=${1##*-}; shift; done
            for id in $(seq "$count"); do
              SLURM_ARRAY_TASK_ID=$id SLURM_ARRAY_TASK_COUNT=$count "$@"
            done""").chmod(0o755)
        self.call(ROOT / "ci/templates/slurm.sh", 2, *POOL, status=VIOLATED)
        [report] = self.folder.glob("poolcheck-out/*/report.json")
        self.assertEqual(essence(json.loads(report.read_text())), self.whole)


unittest.main()
