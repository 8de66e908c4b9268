// One pool on real threads, for one experiment. The process ends with the experiment, so nothing
// here is cleaned up, and a call that never returns does no harm.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "poolcheck/cli/trial.hpp"

namespace poolcheck::trial {

// The offers that an experiment uses. All but `making` and `submit` may be null.
struct Parts {
  const Offer* making;
  const Offer* starter;
  const Offer* submit;
  const Offer* first;
  const Offer* second;
};

// Tells the command one fact, at once, so that it survives a crash.
void report(const std::string& fact, const std::string& value);
inline void report(const std::string& fact, int value) { report(fact, std::to_string(value)); }

class Bench {
 public:
  static constexpr int kMaxJobs = 1024;

  struct JobRecord {
    std::function<void()> body;
    std::atomic<pid_t> thread{0};  // Set when it starts.
    std::atomic<bool> finished{false};
    std::optional<Answer> answer;  // Nothing while its submit has not returned.
  };

  explicit Bench(const Parts& parts);

  // Every call on the pool is made by one thread, its owner, which leaves the caller free to watch.
  // Each of these returns whether the owner has finished all that it was asked to do.
  bool make(std::size_t workers, std::size_t capacity);
  bool call(const Offer* member);
  bool destroy();
  bool owner_is_free();

  const JobRecord& submit(std::function<void()> body = [] {});
  // On the calling thread.
  const JobRecord& submit_here();
  bool call_here(const Offer* member);

  // Submits jobs that wait for open_gate() until one does not start on a worker, and returns that
  // one. Null if they all do. The first runs `afterwards` once the gate is open.
  const JobRecord* occupy_workers(const std::function<void()>& afterwards = [] {});
  void open_gate();

  bool ran_on_owner(const JobRecord& job) const { return job.thread == owner_; }
  int owners_timed_waits() const;
  static bool finishes(const JobRecord& job);
  void run(int job);

  const Parts parts;
  int busy_workers = 0;
  std::atomic<bool> last_result{false};
  std::atomic<bool> last_call_threw{false};
  std::array<JobRecord, kMaxJobs> jobs;
  std::atomic<int> job_count{0};

 private:
  bool ask_owner(std::function<void()> request);
  void serve();
  void hand_over(int job);

  Setup setup_;
  void* pool_ = nullptr;
  std::atomic<pid_t> owner_{0};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> requests_;  // The first is in progress. Guarded by mutex_.
  bool gate_is_open_ = false;                   // Guarded by mutex_.
};

}  // namespace poolcheck::trial
