"""What a failure becomes: shrunk, explained, grouped by cause, and replayed."""
import json
import shutil
import unittest

from harness import BAD_INPUT, HELD, INCONCLUSIVE, VIOLATED
from subjects import PROGRAMS, SupervisorTest, functions, summary


class Programs(SupervisorTest):
    def test_a_lost_wake_up_names_the_waiter_and_the_notify(self):
        finding = self.only_finding(self.mishap("lost-wake", status=VIOLATED))
        [wait] = [wait for wait in finding["waits"] if wait["early_notify"]]
        [notify] = [step for step in finding["steps"] if step["number"] == wait["early_notify"]]
        self.assertEqual(functions(wait["stack"]), ["await_ready", "call"])
        self.assertEqual(notify["stack"][0]["function"], "announce_without_lock")
        line = (PROGRAMS / "mishaps.c").read_text().splitlines()[finding["frame"]["line"] - 1]
        self.assertIn("pthread_cond_wait", line)

    def test_only_the_preemption_that_matters_is_left(self):
        finding = self.only_finding(self.mishap("lost-update", status=VIOLATED))
        self.assertEqual(sum(step["preempts"] for step in finding["steps"]), 1)
        self.assertEqual(finding["output"], "turns: 1\n")

    def test_the_harm_that_a_race_does_shows_both_threads_accesses(self):
        report = self.mishap("torn-pair", "--skip", "no-data-race", status=VIOLATED)
        finding = self.only_finding(report)
        rows = [((step["number"], 0), step) for step in finding["steps"]]
        rows += [((event["after_step"], 1), event) for event in finding["events"]]
        told = [(row["stack"][0]["function"], row["text"].split()[0])
                for _, row in sorted(rows, key=lambda row: row[0]) if "variable" in row["text"]]
        self.assertEqual(told, [("check_both", "reads"), ("set_both", "writes"),
                                ("set_both", "writes"), ("check_both", "reads")])
        self.assertIn("writes variable", report["text"])

    def test_an_access_that_never_happens_is_shown_and_idle_ones_are_no_steps(self):
        finding = self.only_finding(self.mishap("early-publish", "--skip", "no-data-race", status=VIOLATED))
        [pending] = [event for event in finding["events"] if event["text"].startswith("has yet to write")]
        self.assertEqual(pending["stack"][0]["function"], "publish_early")
        self.assertLess(len(finding["steps"]), 10)

    def test_a_wide_access_is_shown_for_each_variable_that_it_spans(self):
        finding = self.only_finding(self.mishap("torn-copy", "--skip", "no-data-race", status=VIOLATED))
        read = {row["text"] for row in finding["steps"] + finding["events"] if row["text"].startswith("reads")}
        self.assertEqual(read, {"reads variable 1", "reads variable 2"})

    def test_a_failure_at_the_end_of_a_long_schedule_loses_its_early_preemptions(self):
        finding = self.only_finding(self.mishap("late-race", "--fail-fast", status=VIOLATED))
        self.assertLessEqual(sum(step["preempts"] for step in finding["steps"]), 2)

    def test_an_exhaustive_search_is_held_only_up_to_its_bound(self):
        proof = self.mishap("lost-update", "--exhaustive", "--preemptions", 0, status=HELD)
        self.assertIn("no violation in any schedule up to 0 preemptions", proof["notes"][0])
        self.mishap("lost-update", "--exhaustive", "--preemptions", 1, status=VIOLATED)
        unfinished = self.mishap("fine", "--exhaustive", schedules=2, status=INCONCLUSIVE)
        self.assertIn("ran out of schedules", unfinished["reason"])

    def test_a_proof_that_overlooks_races_says_so(self):
        for options in ("--skip", "no-data-race"), ("--memory-checks", "off"):
            proof = self.mishap("race", "--exhaustive", *options, status=HELD)
            self.assertIn("unless through a data race", " ".join(proof["notes"]))

    def test_each_ending_breaks_its_own_invariant(self):
        for mode, invariant, function in [
                ("race", "no-data-race", "add_apple"), ("crash", "no-crash", "crash"),
                ("early-crash", "no-crash", "crash"), ("freed", "no-use-after-free", "use_block"),
                ("freed-early", "no-use-after-free", "use_block"),
                ("glutton", "no-crash", "eat_memory"), ("livelock", "no-hang", "spin_until_ready")]:
            with self.subTest(mode):
                finding = self.only_finding(self.mishap(mode, status=VIOLATED, schedules=8))
                self.assertEqual(finding["invariant"], invariant)
                self.assertEqual(finding["frame"]["function"], function)

    def test_a_failure_that_needs_certain_random_numbers_is_found_and_replays(self):
        finding = self.only_finding(self.mishap("unlucky", status=VIOLATED))
        self.assertEqual(self.only_finding(self.report("replay", finding["replay"], status=VIOLATED)),
                         finding)

    def test_there_is_one_finding_for_each_bug(self):
        for mode, bugs in [("one-variable", 1), ("two-hangs", 2), ("three-bugs", 3)]:
            with self.subTest(mode):
                self.assertEqual(len(self.mishap(mode, status=VIOLATED)["findings"]), bugs)

    def test_a_known_crash_excuses_no_other_in_its_function(self):
        self.write("ends.cpp", """
            #include <cassert>
            #include <cstdlib>
            #include <stdexcept>
            #include <thread>
            int main(int, char** words) {
              std::thread([] {}).join();
              const char way = words[1][0];
              assert(way != 'a');
              assert(way != 'b');
              if (way == 'c') throw std::runtime_error("at line " + std::to_string(__LINE__));
              if (way == 'd') throw std::logic_error("wrong");
              if (way == 'e') std::abort();
              if (way == 'f') *static_cast<char volatile*>(words[2]) = 0;
            }""")

        def ids():
            return [self.only_finding(self.report("run", "ends.cpp", "--ci", "--schedules", 4,
                                                  f"--arg={way}", status=VIOLATED))["id"]
                    for way in "abcdef"]

        before = ids()
        self.assertEqual(len(set(before)), len(before))
        self.replace("ends.cpp", "int main", "\n\nint main")
        self.assertEqual(ids(), before)

    def test_a_known_race_stays_known_whichever_of_its_pairs_comes_first(self):
        self.write("pairs.cpp", """
            #include <cstdlib>
            #include <thread>
            int apples;
            void add() { ++apples; }
            void drop() { --apples; }
            void eat() { apples = 0; }
            void race(void (*other)()) { std::thread thread(other); add(); thread.join(); }
            int main() {
              race(std::getenv("EAT_FIRST") ? eat : drop);
              race(std::getenv("EAT_FIRST") ? drop : eat);
            }""")
        search = ["run", "pairs.cpp", "--ci", "--schedules", 200]
        first = self.only_finding(self.report(*search, "--write-baseline", "known.json", status=None))
        self.environment["EAT_FIRST"] = "1"
        report = self.report(*search, "--baseline", "known.json", status=HELD)
        self.assertNotEqual(self.only_finding(report)["id"], first["id"])
        self.assertEqual(report["stale_baseline"], [])

    def test_a_flood_of_output_keeps_its_start_and_its_end(self):
        output = self.only_finding(self.mishap("flood", status=VIOLATED, schedules=1))["output"]
        self.assertLessEqual(len(output), 64 << 10)
        self.assertTrue(output.startswith("line 0 of"))
        self.assertTrue(output.endswith("line 19999 of the flood\n"))

    def test_a_replay_is_exact_until_the_code_changes(self):
        self.copy_program("mishaps.c")
        found = self.only_finding(self.report("run", "mishaps.c", "--arg=lost-wake", "--ci",
                                              "--fail-fast", status=VIOLATED))
        again = self.report("replay", found["replay"], status=VIOLATED)
        self.assertEqual(self.only_finding(again), found)

        self.replace("mishaps.c", "  ready = 1;", "  ++turns;\n  ++turns;\n  ready = 1;")
        edited = self.report("replay", found["replay"], status=VIOLATED)
        self.assertRegex(edited["notes"][0], "code has changed.*still there")
        self.assertEqual(self.only_finding(edited)["id"], found["id"])

        self.replace("mishaps.c", "  ready = 1;",
                     "  pthread_mutex_lock(&first); ready = 1; pthread_mutex_unlock(&first);")
        fixed = self.report("replay", found["replay"], "--schedules", 5000, status=HELD)
        self.assertIn("The bug is gone", fixed["notes"][0])

    def test_shards_of_different_campaigns_are_not_merged(self):
        def shard(index, *options, schedules=8):
            report = self.mishap("fine", "--shard", f"{index}/2", *options, schedules=schedules,
                                 status=HELD)
            self.write(f"{index}.json", json.dumps(report))

        shard(1)
        for difference, options, schedules in [
                ("--schedules", [], 9), ("--only", ["--only", "no-hang"], 8),
                ("program arguments", ["--arg=more"], 8)]:
            with self.subTest(difference):
                shard(2, *options, schedules=schedules)
                self.assertIn(f"differ in {difference}",
                              self.poolcheck("merge", "1.json", "2.json", status=BAD_INPUT))
        shard(2, "--jobs", 3)
        self.poolcheck("merge", "1.json", "2.json", status=HELD)

    def test_shards_agree_in_their_flags_but_not_in_their_folders(self):
        for name, index, flag in [("one", 1, "-DA"), ("two", 2, "-DA"), ("odd", 2, "-DB")]:
            folder = self.folder / name
            folder.mkdir()
            shutil.copy(PROGRAMS / "mishaps.c", folder)
            self.poolcheck("run", "mishaps.c", "--arg=fine", "--schedules", 8, "--shard", f"{index}/2",
                           "--json", f"../{name}.json", "--", flag, f"-I{folder}/include",
                           status=HELD, cwd=folder)
        self.poolcheck("merge", "one.json", "two.json", status=HELD)
        self.assertIn("differ in compiler flags",
                      self.poolcheck("merge", "one.json", "odd.json", status=BAD_INPUT))

    def test_gdb_stops_in_the_users_code(self):
        def session(finding, *options):
            return self.poolcheck("replay", finding["replay"], "--gdb", *options, "--", "-batch",
                                  "-ex", "echo @@@", "-ex", "frame", "-ex", "info threads"
                                  ).split("@@@")[1]

        crash = self.only_finding(self.mishap("crash", status=VIOLATED, schedules=1))
        self.assertRegex(session(crash), r"\A#\d+ .*crash \(\)(.|\n)*\n  1 +Thread.*\n\* \d +Thread")
        hang = self.only_finding(self.mishap("lost-wake", status=VIOLATED))
        [notify] = [step for step in hang["steps"] if step["result"] == "unheard"]
        self.assertRegex(session(hang, "--step", notify["number"]), r"\A#\d+ .*announce_without_lock")


class Pools(SupervisorTest):
    def check(self, *options, status=VIOLATED):
        return self.report("check", "small_pool.cpp", "--ci", "--schedules", 20000,
                           "--out", self.folder / "out", *options, "--", "-DBUGS=7",
                           status=status, cwd=PROGRAMS)

    def test_three_bugs_give_three_findings_with_the_same_ids_for_any_seed(self):
        reports = [self.check("--seed", seed) for seed in (1, 2, 3)]
        ids = [sorted(finding["id"] for finding in report["findings"]) for report in reports]
        self.assertEqual([name[:-9] for name in ids[0]], ["no-data-race", "no-hang", "no-hang"])
        self.assertEqual(ids, [ids[0]] * 3)
        for finding in reports[0]["findings"]:
            self.assertLessEqual(finding["operations"], 2)
            self.assertEqual(finding["faults"], [])
            for step in finding["steps"]:
                self.assertLessEqual({frame["file"] for frame in step["stack"]},
                                     {str(PROGRAMS / "small_pool.hpp")})

    def test_a_search_that_exercises_nothing_is_no_pass(self):
        self.assertIn("pause-holds", self.check("--only", "pause-holds", status=INCONCLUSIVE)["reason"])
        self.check("--only", "pause-holds,no-crash", status=HELD)

    def test_jobs_and_shards_do_not_change_the_result(self):
        one, many = self.check("--jobs", 1), self.check("--jobs", 5)
        self.assertEqual(summary(one), summary(many))
        self.assertEqual(one["coverage"], many["coverage"])
        for shard in (1, 2, 3):
            part = self.check("--shard", f"{shard}/3", status=None)
            self.write(f"{shard}.json", json.dumps(part))
        merged = self.report("merge", "3.json", "1.json", "2.json", status=VIOLATED)
        self.assertEqual([row[:2] for row in summary(merged)], [row[:2] for row in summary(one)])


class Mutants(SupervisorTest):
    """Random scenarios alone do not show this bug in 200,000 schedules."""

    def check(self, variant, *options, status):
        return self.report("check", PROGRAMS / "long_histories.cpp", "--variant", variant, "--ci",
                           "--schedules", 100_000, "--out", self.folder / "out", *options,
                           status=status, cwd=PROGRAMS)

    def test_they_find_the_same_for_any_jobs_and_shards(self):
        bug = "closed_queue_skips_last_in_line"
        one, many = (self.check(bug, "--jobs", jobs, status=VIOLATED) for jobs in (1, 5))
        self.assertEqual(summary(one), summary(many))
        self.assertEqual(one["coverage"], many["coverage"])
        for shard in (1, 2, 3):
            part = self.check(bug, "--shard", f"{shard}/3", status=None)
            self.write(f"{shard}.json", json.dumps(part))
        merged = self.report("merge", "1.json", "2.json", "3.json", status=VIOLATED)
        self.assertEqual([row[:2] for row in summary(merged)], [row[:2] for row in summary(one)])
        for count in "schedules", "scenarios", "steps":
            self.assertEqual(merged["engines"]["controlled"][count],
                             one["engines"]["controlled"][count])

    def test_they_raise_no_alarm_on_the_twins(self):
        self.check("RingPool,TicketPool", status=HELD)


if __name__ == "__main__":
    unittest.main()
