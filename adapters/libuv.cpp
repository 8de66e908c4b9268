// libuv's work queue.
// poolcheck-package: libuv1-dev
// poolcheck-flags: -luv
#include <uv.h>

#include <poolcheck/adapter.hpp>
#include <stdexcept>

struct LibuvAdapter {
  // One pool serves every loop in the process, and only a loop's own thread may use that loop.
  static constexpr poolcheck::Contract contract{.threads = poolcheck::Threads::shared,
                                                .submit_from_task = false,
                                                .concurrent_submit = false,
                                                .concurrent_wait = false,
                                                .exact_workers = false};
  explicit LibuvAdapter(const poolcheck::Setup& /*setup*/) {
    if (uv_loop_init(&loop) != 0) throw std::runtime_error("uv_loop_init failed");
  }
  ~LibuvAdapter() {
    wait_idle();
    uv_loop_close(&loop);
  }
  void submit(poolcheck::Task task) {
    auto* request = new uv_work_t{};
    request->data = task.release();
    // It fails only for a null function.
    uv_queue_work(
        &loop, request, [](uv_work_t* work) { poolcheck::Task::run(work->data); },
        [](uv_work_t* work, int /*status*/) { delete work; });
  }
  void wait_idle() { uv_run(&loop, UV_RUN_DEFAULT); }
  uv_loop_t loop{};
};
POOLCHECK_POOL(LibuvAdapter);
