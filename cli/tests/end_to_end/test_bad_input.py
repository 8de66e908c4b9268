"""Bad input exits 2 and names the cause."""
import json
import unittest

from harness import BAD_INPUT, COUNTER, VIOLATED, EndToEnd


class BadInput(EndToEnd):
    def refused(self, cause, *arguments):
        with self.subTest(arguments):
            self.assertIn(cause, self.poolcheck(*arguments, status=BAD_INPUT))

    def test_wrong_calls(self):
        self.write("a.c", COUNTER)
        self.refused("Usage")
        self.refused("chekc", "chekc")
        self.refused("--builtin", "check")
        self.refused("--exe", "run", "a.c", "--exe", "a.out")
        self.refused("reference", "check", "--builtin", "refrence")
        self.refused("--tmie", "run", "a.c", "--tmie", "3")
        self.refused("--gdb", "replay", "a.json", "--step", "3")
        self.refused("-fsanitize=address", "run", "a.c", "--", "-fsanitize=address")
        for option, values in {
            "--time": ["0", "-1", "nan", "inf", "soon", "1,5"],
            "--schedules": ["0", "-1", "1.5", "99999999999999999999"],
            "--seed": ["-1", "x"],
            "--jobs": ["0", "257"],
            "--engine": ["fast"],
            "--memory-checks": ["maybe"],
            "--shard": ["0/2", "3/2", "1"],
        }.items():
            for value in values:
                self.refused(option, "run", "a.c", f"{option}={value}")
        for option in ("--faults", "--only", "--skip", "--require", "--baseline"):
            self.refused("nonsense", "run", "a.c", option, "nonsense")

    def test_files_that_are_not_code(self):
        self.write("folder.cpp/x", "")
        self.write("notes.txt", "")
        self.refused("missing.cpp: No such file", "check", "missing.cpp")
        self.refused("is a folder", "check", "folder.cpp")
        self.refused("notes.txt is not named like", "run", "notes.txt")
        self.refused("missing: No such file", "run", "--exe", "missing")
        self.refused("poolcheck_instrument", "run", "--exe", "/bin/true")

    def test_code_that_does_not_build(self):
        self.write("broken.c", "int main(void) { return undeclared; }\n")
        self.write("unlinked.c", "void absent(void);\nint main(void) { absent(); }\n")
        self.write("empty.cpp", "")
        self.write("no_submit.cpp", """#include <poolcheck/adapter.hpp>
            struct Adapter {
              static constexpr poolcheck::Contract contract{};
              explicit Adapter(const poolcheck::Setup&) {}
            };
            POOLCHECK_POOL(Adapter);""")
        self.refused("broken.c:1:", "run", "broken.c")
        self.refused("absent", "run", "unlinked.c")
        self.refused("List every source file", "run", "unlinked.c")
        self.refused("needs a program with a main()", "run", "empty.cpp")
        self.refused("-- -Iinclude", "run", self.write("lost.c", "#include <lost.h>\n"))
        self.refused("go after --", "run", "lost.c", "-Iinclude")
        self.refused("needs a public member submit", "check", "no_submit.cpp")
        self.refused("POOLCHECK_POOL", "check", "empty.cpp")
        self.environment["CXX"] = "no-such-compiler"
        self.refused("no-such-compiler", "run", "broken.c")

    def test_reports_that_cannot_be_written(self):
        source = self.write("a.c", COUNTER)
        self.refused("a.c is not a folder", "run", "a.c", "--json", "a.c/report.json")
        for folder in ("a.c", "a.c/out"):
            self.refused("a.c is not a folder", "run", "a.c", "--out", folder, "--", "-DLOCKED")
        self.refused("would overwrite a.c", "run", "a.c", "--junit", "a.c")
        self.refused("would overwrite r", "run", "a.c", "--json", "r", "--sarif", "r")
        self.write("known.json", '{"format": 1, "known": []}')
        for command in ("run", "survey"):
            self.refused("would overwrite ./known.json", command, "a.c", "--baseline", "known.json",
                         "--json", "./known.json")
        self.assertEqual(source.read_text(), COUNTER)
        self.refused("No space left", "run", "a.c", "--fail-fast", "--json", "/dev/full",
                     "--junit", "kept.xml")
        self.assertIn("no-data-race", (self.folder / "kept.xml").read_text())

    def test_damaged_replay_files(self):
        self.write("a.c", COUNTER)
        finding = self.report("run", "a.c", "--fail-fast", status=VIOLATED)["findings"][0]
        whole = (self.folder / finding["replay"]).read_bytes()
        future = json.dumps({**json.loads(whole), "format": 999})
        for contents in (b"", whole[:len(whole) // 2], b"\xff" * 64, "[" * 100_000, "{}", future):
            self.write("damaged.json", contents)
            self.refused("damaged.json", "replay", "damaged.json")
        self.refused("report.json", "replay", "report.json")
        self.refused("missing.json", "replay", "missing.json")
        self.refused("damaged.json", "merge", "damaged.json")
        (self.folder / "a.c").unlink()
        self.refused("cannot find a.c", "replay", finding["replay"])


unittest.main()
