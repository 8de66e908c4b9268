"""The engines on real threads, and how one engine hands over to the next."""
import unittest

from harness import COUNTER, HELD, INCONCLUSIVE, VIOLATED
from subjects import PROGRAMS, SupervisorTest, functions


class Engines(SupervisorTest):
    def test_correct_code_holds_on_all_three(self):
        report = self.report("check", "small_pool.cpp", "--schedules", 2000, "--seed", 1,
                             status=HELD, cwd=PROGRAMS)
        self.assertEqual({name: engine["schedules"] for name, engine in report["engines"].items()},
                         {"controlled": 2000, "tsan": 32, "native": 32})

    def test_thread_sanitizer_finds_a_race_with_both_compilers(self):
        ids = set()
        for compiler in ("g++", "clang++"):
            self.environment["CXX"] = compiler
            for engine in ("controlled", "tsan", "native"):
                with self.subTest(compiler=compiler, engine=engine):
                    finding = self.only_finding(self.mishap("race", "--fail-fast", engine=engine,
                                                            status=VIOLATED))
                    self.assertEqual(finding["engine"], engine)
                    self.assertEqual(finding["replays_exactly"], engine != "native")
                    self.assertEqual({finding[side]["thread"] for side in ("culprit", "earlier")},
                                     {0, 1})
                    ids.add(finding["id"])
        self.assertEqual(len(ids), 1)

    def test_a_race_between_two_children_names_both(self):
        self.write("race.c", COUNTER.replace("  add(0);", "  pthread_t other;\n  pthread_create(&other, 0, add, 0);"))
        report = self.report("run", "race.c", "--engine", "tsan", "--fail-fast", status=VIOLATED)
        sides = [self.only_finding(report)[side] for side in ("earlier", "culprit")]
        self.assertEqual({side["thread"] for side in sides}, {1, 2})
        self.assertLess(0, sides[0]["after_step"])
        self.assertLess(sides[0]["after_step"], sides[1]["after_step"])

    def test_native_shows_where_a_program_crashed_or_hung(self):
        crash = self.only_finding(self.mishap("crash", engine="native", schedules=2, status=VIOLATED))
        self.assertEqual(functions(crash["culprit"]["stack"]), ["crash", "call"])
        hang = self.only_finding(self.mishap("never-ready", engine="native", schedules=2,
                                             status=VIOLATED))
        self.assertEqual([wait["stack"][0]["function"] for wait in hang["waits"]],
                         ["together", "await_ready"])

    def test_a_pass_that_rests_on_sleeps_says_so(self):
        self.assertIn("--faults timeout", self.mishap("slow", status=HELD)["notes"][0])
        self.assertEqual(self.mishap("fine", status=HELD)["notes"], [])

    def test_native_does_not_take_sleep_for_a_hang(self):
        self.mishap("slow", engine="native", schedules=1, status=HELD)
        self.mishap("sleeper", "--time", 0.1, engine="native", status=INCONCLUSIVE)

    def test_correct_code_gets_no_false_report(self):
        for mode, races_checked in [("locks", True), ("fences", False)]:
            with self.subTest(mode):
                report = self.report("run", "misread.cpp", f"--arg={mode}", "--engine", "native",
                                     "--schedules", 20, status=HELD, cwd=PROGRAMS)
                self.assertEqual("no-data-race" not in report["not_exercised"], races_checked)

    def test_an_uncovered_call_is_named_and_falls_to_the_next_engine(self):
        self.assertIn("epoll", self.mishap("epoll", status=INCONCLUSIVE)["reason"])
        report = self.mishap("epoll", engine="all", schedules=8, status=HELD)
        self.assertIn("epoll", report["engines"]["controlled"]["gave_up"])
        self.assertEqual(report["engines"]["native"]["schedules"], 8)
        finding = self.only_finding(self.mishap("epoll-race", "--fail-fast", engine="all",
                                                status=VIOLATED))
        self.assertEqual(finding["engine"], "native")

    def test_ci_takes_no_verdict_from_free_threads_unless_asked(self):
        report = self.mishap("epoll", "--ci", engine="all", schedules=8, status=INCONCLUSIVE)
        self.assertRegex(report["reason"], "epoll.*--engine native")
        self.assertNotIn("native", report["engines"])
        self.mishap("epoll", "--ci", engine="native", schedules=8, status=HELD)

    def test_copies_that_share_a_file_are_not_blamed_for_it(self):
        self.mishap("file", f"--arg={self.folder}/shared.txt", "--jobs", 4, "--time", 1,
                    engine="all", schedules=100000, status=HELD)

    def test_a_fence_in_assembly_is_not_taken_for_a_missing_one(self):
        self.write("flags.c", """
            #include <pthread.h>
            static int flags[2], seen[2];
            static void* look(void* other) {
              const int self = other != 0;
              __atomic_store_n(&flags[self], 1, __ATOMIC_RELAXED);
              __asm__ volatile(FENCE ::: "memory");
              seen[self] = __atomic_load_n(&flags[!self], __ATOMIC_RELAXED);
              return 0;
            }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, 0, look, flags); look(0); pthread_join(thread, 0);
              return !seen[0] && !seen[1];
            }""")
        search = ["run", "flags.c", "--ci", "--schedules", 2000, "--"]
        self.report(*search, '-DFENCE="nop"', status=VIOLATED)
        report = self.report(*search, '-DFENCE="mfence"', status=HELD)
        self.assertIn("Weak memory was not checked", report["notes"][0])

    def test_a_library_that_synchronises_unseen_causes_no_false_race(self):
        self.write("handover.c", """
            #include <pthread.h>
            #include <sched.h>
            static _Atomic int turn;
            void start(pthread_t* thread, void* (*routine)(void*)) {
              pthread_create(thread, 0, routine, 0);
            }
            void give(void) { turn = 1; }
            void take(void) { while (!turn) sched_yield(); }""")
        self.write("main.c", """
            #include <pthread.h>
            void start(pthread_t*, void* (*)(void*)), give(void), take(void);
            long shared;
            static void* first(void* unused) { ++shared; give(); return unused; }
            int main(void) {
              pthread_t thread;
              start(&thread, first); take(); ++shared;
              return pthread_join(thread, 0);
            }""")
        self.call("cc", "-shared", "-fPIC", "handover.c", "-o", "libhandover.so")
        report = self.report("run", "main.c", "--schedules", 32, "--", self.folder / "libhandover.so",
                             status=HELD)
        self.assertEqual(report["coverage"]["uninstrumented"], ["libhandover.so"])
        self.assertIn("no-data-race", report["not_exercised"])


if __name__ == "__main__":
    unittest.main()
