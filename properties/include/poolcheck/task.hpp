// The work that poolcheck hands to a pool. Valid as C++17.
#pragma once

#include <cstdint>
#include <utility>

#if __cplusplus >= 202002L
#include <stop_token>
#endif

namespace poolcheck {
namespace detail {

// Names a task to the driver. 0 is what a move leaves behind.
using TaskHandle = std::uint32_t;

// A stop token without its type. The token itself is touched only by code that is compiled with
// the pool, so that the engines see every access to it.
struct StopView {
  const void* token;
  bool (*requested)(const void* token);
  bool possible;
};

// Defined by the driver.
#pragma GCC visibility push(default)
int run_task(TaskHandle task, const StopView* stop);
void copy_task(TaskHandle task);  // Throws when the scenario says so.
void destroy_task(TaskHandle task) noexcept;
void* release_task(TaskHandle task) noexcept;
void run_released_task(void* released);
void discard_released_task(void* released) noexcept;
#pragma GCC visibility pop

}  // namespace detail

// Every copy is counted, so a pool that leaks one or destroys one twice is seen.
class Task {
 public:
  Task() = default;
  explicit Task(detail::TaskHandle handle) noexcept : handle_(handle) {}
  Task(const Task& other) : handle_(other.handle_) { detail::copy_task(handle_); }
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Task& operator=(const Task& other) { return *this = Task(other); }
  Task& operator=(Task&& other) noexcept {
    const Task replaced(std::exchange(handle_, std::exchange(other.handle_, 0)));
    return *this;
  }
  ~Task() {
    if (handle_ != 0) detail::destroy_task(handle_);
  }

  int operator()() const { return detail::run_task(handle_, nullptr); }

#if __cplusplus >= 202002L
  int operator()(const std::stop_token& token) const {
    const detail::StopView view{
        &token,
        [](const void* erased) {
          return static_cast<const std::stop_token*>(erased)->stop_requested();
        },
        token.stop_possible()};
    return detail::run_task(handle_, &view);
  }
#endif

  // For C pools: turns this task into a pointer to storage that poolcheck owns. Give it to run()
  // or to discard(), once. A pool that drops it leaks nothing.
  void* release() noexcept { return detail::release_task(std::exchange(handle_, 0)); }
  static void run(void* released) { detail::run_released_task(released); }
  static void discard(void* released) noexcept { detail::discard_released_task(released); }

 private:
  detail::TaskHandle handle_ = 0;
};

}  // namespace poolcheck
