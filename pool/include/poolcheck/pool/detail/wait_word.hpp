// A word that threads can sleep on. std::atomic::wait will not do: it cannot be timed, and in
// libstdc++ 12 it yields before it sleeps and loses wake-ups.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

#if defined(__linux__) && defined(__LP64__)
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>
#endif

namespace poolcheck::pool {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

class StandardWaitWord : public std::atomic<std::uint32_t> {
 public:
  // Returns at once unless the word is `seen`, and may return for no reason.
  void sleep(std::uint32_t seen, const Deadline& deadline) {
    std::unique_lock lock(mutex_);
    if (load() != seen) return;
    if (!wake_) wake_.emplace();
    if (deadline) {
      wake_->wait_until(lock, *deadline);
    } else {
      wake_->wait(lock);
    }
  }

  // Follows a change to the word.
  void wake_all() {
    std::unique_lock lock(mutex_);
    if (!wake_) return;
    lock.unlock();
    wake_->notify_all();
  }

 private:
  std::mutex mutex_;  // Leaf.
  // Made by the first sleeper, so that a word can be a constant-initialised static.
  std::optional<std::condition_variable> wake_;
};

#if defined(__linux__) && defined(__LP64__)

// The same, without the second system call that a thread makes as it leaves a condition variable.
class WaitWord : public std::atomic<std::uint32_t> {
 public:
  void sleep(std::uint32_t seen, const Deadline& deadline) {
    if (!deadline) return futex(FUTEX_WAIT_PRIVATE, seen, nullptr);
    const std::chrono::nanoseconds left = *deadline - Clock::now();
    if (left.count() <= 0) return;
    const std::timespec timeout{left.count() / std::nano::den, left.count() % std::nano::den};
    futex(FUTEX_WAIT_PRIVATE, seen, &timeout);
  }

  void wake_all() { futex(FUTEX_WAKE_PRIVATE, INT_MAX, nullptr); }

 private:
  void futex(int operation, std::uint32_t value, const std::timespec* timeout) {
    const int callers_error = errno;
    syscall(SYS_futex, this, operation, value, timeout);
    errno = callers_error;
  }
};

#else

using WaitWord = StandardWaitWord;

#endif

}  // namespace poolcheck::pool
