"""Killing a worker or the supervisor leaves no process behind, and changes no verdict."""
import json
import os
import select
import signal
import subprocess
import unittest
from pathlib import Path

from harness import HANG_SECONDS, HELD, POOLCHECK
from subjects import PROGRAMS, SupervisorTest


def children(process):
    try:
        return [int(child) for task in Path(f"/proc/{process}/task").iterdir()
                for child in (task / "children").read_text().split()]
    except OSError:
        return []


def is_at_work(process):
    """A worker maps the channel only once it has reached its checkpoint."""
    try:
        return (Path(f"/proc/{process}/exe").resolve() != POOLCHECK
                and "poolcheck-channel" in Path(f"/proc/{process}/maps").read_text())
    except OSError:
        return False


class Killing(SupervisorTest):
    def start(self, mode, *options):
        supervisor = subprocess.Popen(
            [POOLCHECK, "run", "mishaps.c", f"--arg={mode}", "--json", self.folder / "report.json",
             *options], cwd=PROGRAMS, env=self.environment, stdout=subprocess.DEVNULL)
        self.addCleanup(supervisor.wait)
        self.addCleanup(supervisor.kill)
        return supervisor

    def await_processes(self, supervisor, find):
        while not (found := find([child for child in children(supervisor.pid) if is_at_work(child)])):
            with self.assertRaises(subprocess.TimeoutExpired, msg="it ended too soon"):
                supervisor.wait(0.005)
        return found

    def assert_they_die_with(self, supervisor, processes):
        handles = [os.pidfd_open(process) for process in processes]
        supervisor.kill()
        for handle in handles:
            self.assertTrue(select.select([handle], [], [], HANG_SECONDS)[0], "an orphan is left")
            os.close(handle)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_workers_die_with_the_supervisor(self):
        supervisor = self.start("fine", "--time", "200", "--jobs", "3")
        self.assert_they_die_with(supervisor, self.await_processes(
            supervisor, lambda workers: len(workers) == 3 and workers))

    def test_their_children_do_too(self):
        supervisor = self.start("sleeper", "--time", "200", "--engine", "native")
        self.assert_they_die_with(supervisor, self.await_processes(
            supervisor, lambda workers: workers and children(workers[0])))

    def test_a_killed_workers_schedules_are_run_again(self):
        supervisor = self.start("fine", "--ci", "--schedules", "300000", "--jobs", "2")
        workers = self.await_processes(supervisor, lambda workers: len(workers) == 2 and workers)
        os.kill(workers[0], signal.SIGKILL)
        self.assertEqual(supervisor.wait(HANG_SECONDS), HELD)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(report["engines"]["controlled"]["schedules"], 300000)


if __name__ == "__main__":
    unittest.main()
