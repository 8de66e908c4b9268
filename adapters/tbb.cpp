// oneTBB's task_group, in an arena of its own.
// poolcheck-package: libtbb-dev
// poolcheck-flags: -ltbb
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <poolcheck/adapter.hpp>

// oneTBB sets itself up at its first use, with some forty system calls. What comes before the first
// thread is done once, and not in every schedule.
const bool is_set_up = tbb::task_arena(1).execute([] { return true; });

struct TbbAdapter {
  // Workers come from the process's own pool, and a task need not run until someone waits. An
  // exception cancels the whole group, so tasks are not made to throw.
  static constexpr poolcheck::Contract contract{.threads = poolcheck::Threads::shared,
                                                .concurrent_wait = false,
                                                .work_conserving = false,
                                                .caller_helps = true,
                                                .exact_workers = false};
  explicit TbbAdapter(const poolcheck::Setup& setup) : arena(static_cast<int>(setup.workers) + 1) {}
  ~TbbAdapter() { wait_idle(); }  // A group must be waited for.
  void submit(poolcheck::Task task) {
    arena.execute([&] { group.run([task = std::move(task)] { task(); }); });
  }
  void wait_idle() {
    arena.execute([&] { group.wait(); });
  }
  tbb::task_arena arena;
  tbb::task_group group;
};
POOLCHECK_POOL(TbbAdapter);
