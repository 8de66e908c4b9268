// Poco::ThreadPool.
// poolcheck-package: libpoco-dev
// poolcheck-flags: -lPocoFoundation
#include <Poco/Runnable.h>
#include <Poco/ThreadPool.h>

#include <memory>
#include <poolcheck/adapter.hpp>

struct PocoAdapter {
  // There is no queue: start() throws when every thread is busy. An exception goes to the error
  // handler. stopAll() is meant to be the last call, and waits ten seconds at most for each thread.
  static constexpr poolcheck::Contract contract{.when_full = poolcheck::WhenFull::rejects,
                                                .on_throw = poolcheck::OnThrow::contained,
                                                .after_close = poolcheck::AfterClose::undefined,
                                                .exact_capacity = false,
                                                .own_deadlines = true};

  // The pool does not own its runnables, so each deletes itself, and one that never runs must leak
  // no task.
  struct Job : Poco::Runnable {
    explicit Job(poolcheck::Task work) : task(work.release()) {}
    void run() override {
      const std::unique_ptr<Job> self(this);
      poolcheck::Task::run(task);
    }
    void* task;
  };

  explicit PocoAdapter(const poolcheck::Setup& setup)
      : pool(static_cast<int>(setup.workers), static_cast<int>(setup.workers)) {}
  void submit(poolcheck::Task task) {
    auto job = std::make_unique<Job>(std::move(task));
    pool.start(*job);
    static_cast<void>(job.release());
  }
  void wait_idle() { pool.joinAll(); }
  void shutdown() { pool.stopAll(); }
  Poco::ThreadPool pool;
};
POOLCHECK_POOL(PocoAdapter);
