#pragma once

#include <utility>

#include "poolcheck/pool/detail/job.hpp"
#include "poolcheck/pool/errors.hpp"

namespace poolcheck {

// An accepted task that the pool will not run. Its future, if any, is cancelled already.
// It may outlive the pool, and is itself a task that another pool can take.
class DeadLetter {
 public:
  DeadLetter(CancelReason reason, pool::Job job) : reason_(reason), job_(std::move(job)) {}

  CancelReason reason() const noexcept { return reason_; }

  // Runs the task here and discards its result. Later calls do nothing.
  void operator()() {
    if (pool::Job job = std::move(job_)) job.salvage();
  }

 private:
  CancelReason reason_;
  pool::Job job_;
};

}  // namespace poolcheck
