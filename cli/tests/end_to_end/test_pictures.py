"""The HTML page, in headless Chromium, and the Perfetto trace."""
import json
import unittest
from collections import defaultdict

from browser import Browser
from harness import COUNTER, HELD, VIOLATED, EndToEnd

SEARCH = ["--engine", "controlled", "--seed", "1", "--jobs", "1", "--schedules", "2000"]
PICTURES = ["--html", "page.html", "--perfetto", "trace.json"]
SELECTED = '.line[aria-selected="true"]'
SOURCE_LINES = ".listing [aria-current]"

# One program, so that it is built once. $BUG chooses what goes wrong.
BUGS = r"""
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int data, ready;
static int turn, total;

static void* deadlock(void* me) {
  pthread_mutex_lock(me ? &first : &second);
  pthread_mutex_lock(me ? &second : &first); /* inner */
  pthread_mutex_unlock(&first);
  pthread_mutex_unlock(&second);
  return 0;
}
static void* stale(void* me) {
  if (me) {
    atomic_store_explicit(&data, 42, memory_order_relaxed); /* missed */
    atomic_store_explicit(&ready, 1, memory_order_relaxed);
  } else if (atomic_load_explicit(&ready, memory_order_relaxed)) {
    assert(atomic_load_explicit(&data, memory_order_relaxed) == 42); /* stale */
  }
  return 0;
}
/* The threads take turns, release their locks out of order, and then race. */
static void* rally(void* me) {
  for (int round = atoi(getenv("ROUNDS")); round > 0; --round) {
    pthread_mutex_lock(&first);
    while (turn != !me) pthread_cond_wait(&changed, &first);
    turn = !turn;
    pthread_cond_signal(&changed);
    pthread_mutex_lock(&second);
    pthread_mutex_unlock(&first);
    pthread_mutex_unlock(&second);
  }
  ++total; /* race */
  return 0;
}
int main(void) {
  const char* bug = getenv("BUG");
  void* (*body)(void*) = !strcmp(bug, "deadlock") ? deadlock : !strcmp(bug, "stale") ? stale : rally;
  if (getenv("SAY")) puts(getenv("SAY"));
  pthread_t thread;
  pthread_create(&thread, 0, body, &thread);
  if (body == deadlock) {
    pthread_t other;
    pthread_create(&other, 0, body, 0);
    pthread_join(other, 0);
  } else {
    body(0);
  }
  pthread_join(thread, 0);
  return total == 99;
}
"""

MARKUP = "</script><!--<script>console.log(1)</script><img src=x>&amp;{{style}}\"'"
UNPRINTABLE = b"\x1b[31m\x07\xff\xc3"
UNPRINTABLE_SHOWN = r"\x1b[31m\x07\xff\xc3"


class Pictures(EndToEnd):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.problems, [])

    def find(self, bug, rounds=2, name="bugs.c", source=BUGS):
        """Opens the page of a real finding, and returns the JSON report."""
        self.write(name, source)
        self.environment.update(BUG=bug, ROUNDS=str(rounds))
        report = self.report("run", name, *SEARCH, "--fail-fast", "--faults", "none", *PICTURES,
                             status=VIOLATED)
        self.open()
        return report

    def redraw(self, report, status=VIOLATED):
        self.write("edited.json", json.dumps(report))
        self.poolcheck("merge", "edited.json", *PICTURES, status=status)
        self.open()

    def open(self, **options):
        self.assertEqual(self.browser.problems, [])
        self.browser.open(self.folder / "page.html", **options)

    def text(self, selector):
        return "\n".join(self.browser.texts(selector))

    def count(self, selector):
        return len(self.browser.texts(selector))

    def selected_step(self):
        return self.text(f"{SELECTED} .gutter > :first-child")

    def assert_in_view(self, selector):
        """The middle of each match is what a click there would hit."""
        hits = self.browser.each(selector, """{
          const { x, y, width, height } = node.getBoundingClientRect();
          return node.contains(document.elementFromPoint(x + width / 2, y + height / 2)); }""")
        self.assertEqual(set(hits), {True}, selector)

    def trace(self):
        """Checks what Perfetto demands, and returns the slices' names and the flows' ends."""
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
        self.assertEqual(len(named), len({tid for _, tid in named}))
        open_slices = defaultdict(list)
        flows = defaultdict(list)
        for event in sorted((each for each in events if each["ph"] != "M"), key=lambda e: e["ts"]):
            self.assertIn((event["pid"], event["tid"]), named)
            stack = open_slices[event["tid"]]
            while stack and stack[-1]["ts"] + stack[-1]["dur"] <= event["ts"]:
                stack.pop()
            if event["ph"] == "X":
                self.assertGreater(event["dur"], 0)
                if stack:
                    self.assertLessEqual(event["ts"] + event["dur"],
                                         stack[-1]["ts"] + stack[-1]["dur"], "slices must nest")
                stack.append(event)
            else:
                flows[event["cat"], event["name"], event["id"]] += [event["ph"], stack[-1]["name"]]
        for ends in flows.values():
            self.assertEqual(ends[::2], ["s", "f"])
        return ([event["name"] for event in events if event["ph"] == "X"],
                [" -> ".join(ends[1::2]) for ends in flows.values()])

    def test_a_lost_wake_up_shows_the_preemption_and_the_early_notify(self):
        self.copy_example("first-bug")
        self.poolcheck("check", "adapter.cpp", *SEARCH, "--fail-fast", *PICTURES, status=VIOLATED)
        self.open()
        self.assertEqual(self.browser.texts(".heading b"), ["main", "worker 1"])
        self.assertRegex(self.text(".line.critical"), "preempted before it waits")
        self.assertEqual(self.count(".lanes .arrow.missed"), 1)
        self.assertRegex(self.text(SOURCE_LINES), r"ready_\.wait.*\n.*ready_\.notify_all")
        self.assert_in_view(f".critical .words, .evidence .words, {SOURCE_LINES}")
        self.assertRegex("\n".join(self.trace()[0]), "CRITICAL: preempted")

    def test_a_deadlock_shows_who_holds_what_and_the_cycle(self):
        self.find("deadlock")
        self.assertCountEqual(self.browser.texts(".lanes .span.holds"),
                              ["holds mutex 1", "holds mutex 2"])
        self.assertEqual(self.count(".lanes .arrow.awaits"), 3)
        # It opens inside the cycle, and not at the join that the cycle holds up.
        self.assertRegex(self.text(SOURCE_LINES), r"inner.*\n.*inner")
        self.trace()

    def test_a_stale_read_shows_the_store_that_it_missed_and_the_crash(self):
        self.find("stale")
        self.assertIn("stale read", self.text(SELECTED))
        self.assertRegex(self.text(SOURCE_LINES), r"/\* stale.*\n.*/\* missed")
        self.assertIn("aborts", self.text(".line.access"))
        self.assertIn("Assertion", self.text("aside pre"))

    def test_an_injected_fault_is_marked(self):
        self.poolcheck("check", "--builtin", "rvaser", *SEARCH, "--fail-fast", *PICTURES,
                       "--faults", "thread-create", status=VIOLATED)
        self.open()
        self.assertRegex(self.text(".line.fault"), "injected.*thread")
        self.assertRegex("\n".join(self.trace()[0]), "FAULT: .*thread")

    def test_a_race_shows_both_accesses_and_each_notify_reaches_its_waiter(self):
        steps = self.find("rally")["findings"][0]["steps"]
        wakes = sum(step["operation"] == "wake" for step in steps)
        self.assertGreater(wakes, 0)
        self.open(height=1600)
        self.assertEqual(self.count(".lanes .arrow.wakes"), wakes)
        self.assertEqual(self.count(".lanes .arrow.conflict"), 1)
        self.assertIn("waiting on condition 1", self.browser.texts(".span.waits title"))
        self.assertRegex(self.text(SOURCE_LINES), r"race.*\n.*race")
        self.assertIn("holds no lock", self.text(".card h3"))
        slices, flows = self.trace()
        self.assertIn("holds mutex 2", slices)
        self.assertEqual(sum(flow.startswith("notifies") and "-> wakes" in flow for flow in flows),
                         wakes)

    def test_the_keyboard_and_the_mouse_reach_every_step(self):
        finding = self.find("rally")["findings"][0]
        browser = self.browser
        culprit = self.text(SELECTED)
        browser.press("Enter")
        self.assertIn("The later access", self.text(".follow"))
        browser.press("n")
        self.assertEqual(self.text(SELECTED), culprit)

        browser.press("Home")
        self.assertIn("pthread_create", self.text(SOURCE_LINES))
        self.assertRegex(self.text(".command"), r"^poolcheck replay \S+ --gdb --step 1$")
        browser.press("ArrowRight")
        self.assertIn("main", self.text(".card h3 b"))
        self.assertNotEqual(self.selected_step(), "1")
        browser.press("/", *"nothing", "Enter")
        self.assertEqual(self.text("[role=status]"), "No such step")

        self.open(anchor=f"#{finding['id']}/1")
        self.assertEqual(self.selected_step(), "1")
        browser.evaluate("document.querySelector('select').focus()")
        browser.press("a", *["Tab"] * 4)
        reached = set()
        for _ in range(2 * len(finding["steps"])):
            reached.add(self.selected_step())
            browser.press("ArrowDown")
        self.assertEqual(reached - {""}, {str(step["number"]) for step in finding["steps"]})

        browser.press("Home")
        browser.click("#line3 .words")
        self.assertEqual(browser.each(SELECTED, "node.id"), ["line3"])
        browser.click("nav a:last-child")
        self.assertRegex(self.text(".coverage table"), "no-data-raceviolated")

    def test_ten_thousand_steps_open_at_the_bug_and_stay_light(self):
        steps = self.find("rally", rounds=800)["findings"][0]["steps"]
        self.assertGreater(len(steps), 10_000)
        self.assert_in_view(".line.access .words")
        self.browser.press("Home")
        self.assertRegex(self.text(SELECTED), r"\+ [\d,]+ more steps")
        self.browser.press("Enter")
        self.assertEqual(self.selected_step(), "1")
        self.browser.press("/", *"5000", "Enter")
        self.assertEqual(self.selected_step(), "5000")
        self.assert_in_view(f"{SELECTED} .words")
        self.assertLess(self.count("*"), 1500)
        self.browser.evaluate("document.querySelector('.lanes').scrollTop = 1e9")
        self.browser.settle()
        self.assert_in_view(".line.access .words")
        self.trace()

    def test_hundreds_of_threads_scroll_sideways(self):
        report = self.find("deadlock")
        finding = report["findings"][0]
        finding["threads"] = [{"name": f"thread {n}", "started_at": []} for n in range(300)]
        finding["steps"] = [{**finding["steps"][0], "number": n + 1, "thread": n} for n in range(300)]
        self.redraw(report)
        self.browser.press("/", *"280", "Enter")
        self.assert_in_view(f"{SELECTED} .words, {SELECTED} .gutter, .heading b:nth-of-type(280)")

    def test_the_programs_text_stays_text(self):
        name = "a<b>&\"'é.c"
        comment = MARKUP.encode() + UNPRINTABLE
        source = b"\xef\xbb\xbf" + BUGS.lstrip().replace("\n", "\r\n").encode()
        self.environment["SAY"] = comment
        self.find("deadlock", name=name, source=source.replace(b"inner", comment))
        self.assertEqual(self.text("h1"), name)
        self.assertIn(f"/* {MARKUP}{UNPRINTABLE_SHOWN} */", self.text(SOURCE_LINES))
        self.assertEqual(self.browser.texts(".listing div")[0], "1#include <assert.h>")
        self.assertEqual(self.text("aside pre"), MARKUP + UNPRINTABLE_SHOWN)
        self.trace()

    def test_every_string_of_a_report_stays_text(self):
        fixed = {"verdict", "kind", "engine", "operation", "result"}

        def spoil(value, key=None):
            if isinstance(value, dict):
                return {name: spoil(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return [spoil(item) for item in value]
            return value + MARKUP + "\0" if isinstance(value, str) and key not in fixed else value

        self.redraw(spoil(self.find("rally")))
        for selector in "h1", "h2", "nav", ".heading", ".words", ".frames", ".legend":
            self.assertIn(MARKUP + r"\x00", self.text(selector), selector)
        self.assertIn("could not be read", self.text(".card"))
        self.browser.click("nav a:last-child")
        self.assertIn(MARKUP, self.text(".coverage table"))
        self.assertEqual(self.count("img, script"), 2)
        self.trace()

    def test_a_finding_without_steps_shows_its_source(self):
        report = self.find("deadlock")
        report["findings"][0].update(steps=[], waits=[], engine="native", replays_exactly=False)
        self.redraw(report)
        self.assertIn("inner", self.text(SOURCE_LINES))
        self.assertIn("a replay may not fail", self.text(".headline"))

    def test_a_pass_shows_its_coverage_in_light_and_dark_and_without_scripts(self):
        self.write("counter.c", COUNTER)
        self.poolcheck("run", "counter.c", *SEARCH, *PICTURES, "--", "-DLOCKED", status=HELD)
        self.assertEqual(self.trace(), (["held"], []))

        def is_dark():
            colour = self.browser.each("body", "getComputedStyle(node).backgroundColor")[0]
            return int(colour[len("rgb("):].split(",")[0]) < 128

        for scheme in "light", "dark":
            self.open(scheme=scheme)
            self.assertEqual(is_dark(), scheme == "dark")
            self.browser.press("Tab", "Enter")
            self.assertEqual(is_dark(), scheme == "light")
        self.assertEqual(self.text("h2"), "No finding in 2,000 schedules.")
        self.assertRegex(self.text(".coverage table"), "no-data-raceheld")
        self.assertRegex((self.folder / "page.html").read_text(),
                         r"(?s)<noscript>.*held: no finding in 2,000 schedules.*</noscript>")


if __name__ == "__main__":
    unittest.main()
