"""`poolcheck bench` counts what really becomes of tasks. No test here asserts a speed."""
import unittest
from html.parser import HTMLParser

from harness import BAD_INPUT, INCONCLUSIVE, EndToEnd

# No threads, so every count is known in advance. A short task runs at the next wait or drain.
ADAPTER = r"""
#include <poolcheck/adapter.hpp>
#include <cstdlib>
#include <vector>
struct Deferring {
  static constexpr poolcheck::Contract contract{.threads = poolcheck::Threads::shared,
                                                .caller_helps = true};
  explicit Deferring(const poolcheck::Setup& setup) : capacity(setup.capacity) {
    queue.reserve(capacity);
  }
  bool submit(poolcheck::Task task) {
    if (queue.size() == capacity) return false;
    queue.push_back({std::move(task)});
    return true;
  }
  void wait_idle() {
    for (const Entry& entry : queue) entry.task();
    queue.clear();
  }
  void drain() { wait_idle(); }
  struct Entry { poolcheck::Task task; char padding[252]; };
  std::size_t capacity;
  std::vector<Entry> queue;
};
struct Aborting : Deferring {
  using Deferring::Deferring;
  void cancel() { std::abort(); }
};
POOLCHECK_POOL(Deferring);
POOLCHECK_NAMED_POOL("<script>", Aborting);
"""
QUICK = ["--workers", "1,2", "--task-us", "0,50", "--point-ms", "4"]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)


class Bench(EndToEnd):
    def test_counts_and_reports(self):
        self.write("adapter.cpp", ADAPTER)
        report = self.report("bench", "adapter.cpp", *QUICK, "--variant", "<script>",
                             "--html", "page.html", status=INCONCLUSIVE)

        self.assertEqual([(p["kind"], p["task_us"], p["workers"]) for p in report["speed"]],
                         [(kind, length, workers) for kind, length in
                          [("cpu", 0), ("cpu", 50), ("blocking", 50)] for workers in (1, 2)])
        # One thread cannot sleep for 50 microseconds more than 20,000 times a second.
        self.assertTrue(0 < report["speed"][-1]["tasks_per_second"] <= 20_000)

        overload = report["overload"]
        self.assertEqual((overload["queued"], overload["refused"], overload["dropped"]),
                         (65536, 65536, 0))
        self.assertAlmostEqual(overload["bytes_per_task"], 256, delta=70)

        closing = {point["way"]: point for point in report["closing"]}
        self.assertEqual((closing["destructor"]["run"], closing["destructor"]["lost"]), (0, 100))
        self.assertEqual((closing["drain"]["run"], closing["drain"]["lost"]), (100, 0))
        self.assertEqual(closing["cancel"], {"way": "cancel", "failure": "crashed"})
        self.assertRegex(report["text"], r"cancel +crashed")

        tags = Tags((self.folder / "page.html").read_text()).names
        self.assertEqual((tags.count("svg"), tags.count("table"), tags.count("script")), (6, 3, 0))

    def test_bad_calls_name_the_cause(self):
        self.write("adapter.cpp", ADAPTER)
        for words, cause in [([], "adapter file"),
                             (["adapter.cpp", "--workers", "1,,2"], "--workers"),
                             (["adapter.cpp", "--workers", "257"], "256"),
                             (["adapter.cpp", "--json", "adapter.cpp"], "overwrite"),
                             (["adapter.cpp", "--variant", "other"], "'Deferring', '<script>'")]:
            self.assertIn(cause, self.poolcheck("bench", *words, status=BAD_INPUT))


if __name__ == "__main__":
    unittest.main()
