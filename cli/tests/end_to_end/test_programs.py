"""`run` and `replay`: building, the cache, moved checkouts, the terminal and Ctrl-C."""
import json
import os
import pty
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import COUNTER, HANG_SECONDS, HELD, INCONCLUSIVE, POOLCHECK, VIOLATED, EndToEnd

QUICK = ("--ci", "--schedules", 200)


class Building(EndToEnd):
    def test_c_and_cpp_sources_flags_and_arguments_go_together(self):
        self.write("my include/answer.h", b"\xef\xbb\xbf#define ANSWER 6\r\n")
        self.write("part.c", COUNTER.replace("int main(void)", "int count(void)"))
        self.write("main.cpp", """#include <cstring>
            #include "answer.h"
            extern "C" int count();
            int main(int argc, char** argv) {
              return count() + (ANSWER * FACTOR != 42 || argc != 2 || strcmp(argv[1], "-a b"));
            }""")
        for compiler in ("g++", "clang++"):
            self.environment["CXX"] = compiler
            self.poolcheck("run", "main.cpp", "part.c", "--arg=-a b", "--schedules", 500, "--",
                           "-I", "my include", "-DFACTOR=7", "-DLOCKED", "-std=c11", status=HELD)

    def test_only_what_changed_is_built_again(self):
        compiler = self.write("logging-c++", '#!/bin/sh\necho "$*" >>calls\nexec c++ "$@"\n')
        compiler.chmod(0o755)
        self.environment.update(CXX=str(compiler), POOLCHECK_CACHE=str(self.folder / "cache"))
        self.write("a.c", '#include "choice.h"\n' + COUNTER)

        def builds(header, status):
            self.write("choice.h", header)
            calls = self.write("calls", "")
            self.poolcheck("run", "a.c", *QUICK, "--engine", "controlled", status=status)
            return calls.read_text().count(" -o ")

        self.assertEqual(builds("#define LOCKED", HELD), 2)
        self.assertEqual(builds("#define LOCKED", HELD), 0)
        self.assertEqual(builds("#undef  LOCKED", VIOLATED), 2)

    def test_a_changed_library_is_linked_again(self):
        self.write("a.c", "int status(void);\n" + COUNTER.replace("return 0", "return status()"))
        for value, status in ((0, HELD), (1, VIOLATED)):
            self.write("lib/status.c", f"int status(void) {{ return {value}; }}")
            self.call("sh", "-c", "cc -c status.c && ar rc libstatus.a status.o", cwd="lib")
            self.poolcheck("run", "a.c", *QUICK, "--", "-DLOCKED", "-Llib", "-lstatus",
                           status=status)

    def test_flags_from_a_real_build_do_not_spoil_the_report(self):
        self.write("a.c", COUNTER)
        release = ("run", "a.c", "./a.c", *QUICK, "--", "-O2", "-g0", "-s", "-flto", "@flags")
        self.write("flags", "-DLOCKED")
        self.poolcheck(*release, status=HELD)
        self.write("flags", "-Wall -Werror")
        self.assertIn("a.c:9: error: ", self.poolcheck(*release, status=VIOLATED))

    def test_a_program_that_starts_no_thread_is_inconclusive(self):
        self.write("a.c", "int main(void) { return 0; }")
        self.poolcheck("run", "a.c", *QUICK, status=INCONCLUSIVE)


class Replaying(EndToEnd):
    def setUp(self):
        super().setUp()
        source = self.write("old/src/a.c", "#include <counter.h>\n")
        header = self.write("old/include/counter.h", COUNTER)
        self.write("old/build/stamp", "")
        report = self.report("run", source, *QUICK, "--fail-fast", "--", f"-I{header.parent}",
                             cwd="old/build", status=VIOLATED)
        self.replay = report["findings"][0]["replay"]

    def test_a_copied_checkout_replays_its_own_code(self):
        shutil.copytree(self.folder / "old", self.folder / "new")
        self.write("new/include/counter.h", "#define LOCKED\n" + COUNTER)
        self.poolcheck("replay", f"new/build/{self.replay}", "--schedules", 200, status=HELD)
        self.poolcheck("replay", f"old/build/{self.replay}", status=VIOLATED)

    def test_a_file_that_travelled_alone_finds_the_checkout(self):
        self.write("a/b/artifact.json", (self.folder / "old/build" / self.replay).read_bytes())
        (self.folder / "old").rename(self.folder / "new")
        self.poolcheck("replay", "../../a/b/artifact.json", cwd="new/build", status=VIOLATED)
        self.poolcheck("replay", "a/b/artifact.json", "--directory", "new/build", status=VIOLATED)


def processes_in_session(session):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, its_session = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(its_session) == session and state != "Z":
            found.append(stat.parent.name)
    return found


class OnATerminal(EndToEnd):
    def interrupt_on_seeing(self, words, *flags):
        """Returns the exit status and what the terminal showed."""
        self.write("a.c", COUNTER)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        signal.alarm(HANG_SECONDS)
        self.addCleanup(signal.alarm, 0)
        process = subprocess.Popen(
            [POOLCHECK, "run", "a.c", "--time", "3600", "--json", "report.json", "--", *flags],
            cwd=self.folder, env={**self.environment, "TERM": "xterm"}, stdout=theirs,
            stderr=theirs, start_new_session=True)
        self.addCleanup(process.kill)
        os.close(theirs)
        shown = b""
        while words not in shown:
            shown += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        with self.assertRaises(OSError):  # Once every process has let go of the terminal.
            while True:
                shown += os.read(ours, 4096)
        status = process.wait()
        self.assertEqual(processes_in_session(process.pid), [])
        return status, shown.decode()

    def test_ctrl_c_keeps_the_findings(self):
        status, shown = self.interrupt_on_seeing(b"Replay:")
        self.assertEqual(status, VIOLATED)
        self.assertIn("\033[1;31merror: ", shown)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertTrue((self.folder / report["findings"][0]["replay"]).exists())

    def test_ctrl_c_is_never_a_pass(self):
        status, shown = self.interrupt_on_seeing(b"0 findings", "-DLOCKED")
        self.assertEqual(status, INCONCLUSIVE)
        self.assertRegex(shown, r"\r\[ +\] [0-9.]+ s, controlled, [0-9,]+ schedule")

    def test_ctrl_c_ends_the_compiler(self):
        os.mkfifo(self.folder / "endless.h")
        status, shown = self.interrupt_on_seeing(b"building", "-include", "endless.h")
        self.assertEqual(status, INCONCLUSIVE)
        self.assertIn("interrupted", shown)


unittest.main()
