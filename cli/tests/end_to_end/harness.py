"""What the end-to-end tests share. $POOLCHECK is the program under test."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

POOLCHECK = Path(os.environ["POOLCHECK"]).resolve()
BUILD = POOLCHECK.parent.parent
ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "docs/examples"
HELD, VIOLATED, BAD_INPUT, INCONCLUSIVE = range(4)
HANG_SECONDS = 300

# C, since it compiles in an instant. Each thread adds to a counter, under a lock if LOCKED is set.
COUNTER = r"""
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int counter;
static void* add(void* unused) {
#ifdef LOCKED
  pthread_mutex_lock(&mutex);
#endif
  ++counter;
#ifdef LOCKED
  pthread_mutex_unlock(&mutex);
#endif
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, add, 0);
  add(0);
  pthread_join(thread, 0);
  return 0;
}
"""


def fenced_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


class EndToEnd(unittest.TestCase):
    """Runs each test in an empty folder, whose name has a space and an accent."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="poolcheck é ")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith("GITHUB_")}

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def replace(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new))

    def copy_example(self, name):
        shutil.copytree(EXAMPLES / name, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("build", "poolcheck-out"))

    def call(self, *command, status=0, cwd=".", typed=""):
        """Returns all that the command printed. A `status` of None accepts any."""
        result = subprocess.run(
            [str(word) for word in command], cwd=self.folder / cwd, env=self.environment,
            input=typed.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            timeout=HANG_SECONDS)
        output = result.stdout.decode(errors="backslashreplace")
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{output}")
        return output

    def poolcheck(self, *arguments, **options):
        return self.call(POOLCHECK, *arguments, **options)

    def report(self, command, *arguments, **options):
        """Returns the JSON report, with the printed one under "text"."""
        path = self.folder / "report.json"
        text = self.poolcheck(command, "--json", path, *arguments, **options)
        return {**json.loads(path.read_text()), "text": text}
