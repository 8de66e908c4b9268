"""The programs that the supervisor's tests search."""
import shutil
from pathlib import Path

from harness import VIOLATED, EndToEnd

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
POOL = ("check", "careless_pool.cpp", "--only", "accepted-runs,idle-means-idle")
TANGLED = ("check", "tangled_pool.cpp", "--faults", "none", "--only", "accepted-runs,no-hang")
LOOKALIKES = ("run", "lookalikes.cpp")
PROGRAM = ("run", "exits.c")


class SupervisorTest(EndToEnd):
    def mishap(self, mode, *options, status, engine="controlled", schedules=2000):
        """Searches one mode of mishaps.c, in place, so that all tests share one build."""
        return self.report("run", PROGRAMS / "mishaps.c", f"--arg={mode}", "--seed", 1,
                           "--engine", engine, "--schedules", schedules,
                           "--out", self.folder / "out", *options, status=status, cwd=PROGRAMS)

    def copy_program(self, name):
        shutil.copy(PROGRAMS / name, self.folder)

    def only_finding(self, report):
        self.assertEqual(len(report["findings"]), 1, report["text"])
        return report["findings"][0]


class Searching(SupervisorTest):
    def search(self, subject, bugs, *options, status=VIOLATED, cwd=PROGRAMS, schedules=3000):
        self.environment["BUGS"] = bugs
        return self.report(*subject, "--ci", "--schedules", schedules, "--out", self.folder / "out",
                           *options, status=status, cwd=cwd)


def ids(report):
    return sorted(finding["id"] for finding in report["findings"])


def functions(stack):
    return [frame["function"] for frame in stack]


def summary(report):
    return [(finding["id"], finding["first_schedule"], finding["scenario"], finding["steps"])
            for finding in report["findings"]]
