// The two ways in which a task can end without running to completion through no fault of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <string>

namespace poolcheck {

struct QueueState {
  std::size_t size = 0;
  std::size_t capacity = 0;
  std::size_t bytes = 0;
  std::size_t max_bytes = 0;
};

enum class RefusalReason : std::uint8_t {
  closed,
  queue_full,
  bytes_full,
  tenant_full,
  too_large,       // The task alone costs more than `max_bytes`.
  timed_out,       // Its deadline passed while it waited for room.
  stop_requested,  // It was stopped while it waited for room.
};

constexpr const char* describe(RefusalReason reason) {
  switch (reason) {
    case RefusalReason::closed: return "the pool is closed";
    case RefusalReason::queue_full: return "the queue is full";
    case RefusalReason::bytes_full: return "the queue's byte budget is spent";
    case RefusalReason::tenant_full: return "the tenant's quota is spent";
    case RefusalReason::too_large: return "it costs more than the whole byte budget";
    case RefusalReason::timed_out: return "the queue was still full at the deadline";
    case RefusalReason::stop_requested: return "a stop was requested";
  }
  return "";
}

struct Refusal {
  RefusalReason reason = RefusalReason::closed;
  QueueState queue{};
};

// The pool did not accept a task, which will never run.
class Refused : public std::runtime_error {
 public:
  explicit Refused(const Refusal& refusal)
      : std::runtime_error(std::string("task refused: ") + describe(refusal.reason)),
        refusal_(refusal) {}

  const Refusal& refusal() const noexcept { return refusal_; }

 private:
  Refusal refusal_;
};

enum class CancelReason : std::uint8_t { stop_requested, pool_cancelled, purged, dropped };

// An accepted task was called off. A task may throw it to end as cancelled instead of failed.
// Code written for std::future sees a broken promise, as it would for any task that never ran.
class Cancelled : public std::future_error {
 public:
  explicit Cancelled(CancelReason reason = CancelReason::stop_requested)
      : std::future_error(std::future_errc::broken_promise), reason_(reason) {}

  CancelReason reason() const noexcept { return reason_; }

  const char* what() const noexcept override {
    switch (reason_) {
      case CancelReason::stop_requested: return "task cancelled: a stop was requested";
      case CancelReason::pool_cancelled: return "task cancelled: the pool was cancelled";
      case CancelReason::purged: return "task cancelled: the queue was purged";
      case CancelReason::dropped: return "task cancelled: dropped from a full queue";
    }
    return "";
  }

 private:
  CancelReason reason_;
};

}  // namespace poolcheck
