// GLib's GThreadPool, with threads of its own.
// poolcheck-package: libglib2.0-dev
// poolcheck-pkg-config: glib-2.0
#include <glib.h>

#include <poolcheck/adapter.hpp>
#include <stdexcept>

struct GlibAdapter {
  // A freed pool's threads join the process's unused ones. Nothing may be pushed once
  // g_thread_pool_free has been called.
  static constexpr poolcheck::Contract contract{.after_close = poolcheck::AfterClose::undefined,
                                                .threads = poolcheck::Threads::shared};
  explicit GlibAdapter(const poolcheck::Setup& setup) {
    GError* error = nullptr;
    pool = g_thread_pool_new([](gpointer task, gpointer /*unused*/) { poolcheck::Task::run(task); },
                             nullptr, static_cast<int>(setup.workers), TRUE, &error);
    if (error == nullptr) return;
    g_error_free(error);
    cancel();
    throw std::runtime_error("g_thread_pool_new failed");
  }
  ~GlibAdapter() { drain(); }
  // FALSE says only that no new thread could be started: the task is queued all the same.
  void submit(poolcheck::Task task) const { g_thread_pool_push(pool, task.release(), nullptr); }
  void drain() { free_pool(FALSE); }
  void cancel() { free_pool(TRUE); }

  void free_pool(gboolean immediate) {
    if (pool != nullptr) g_thread_pool_free(std::exchange(pool, nullptr), immediate, TRUE);
  }
  GThreadPool* pool;
};
POOLCHECK_POOL(GlibAdapter);
