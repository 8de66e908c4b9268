// What a running task can ask of its pool. All of it is harmless outside a task.
#pragma once

#include <chrono>
#include <stop_token>

#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/frame.hpp"

namespace poolcheck {
namespace this_task {

// Stopped by the task's own token or future, by its parent's stop, or by the pool's cancel.
inline std::stop_token stop_token() {
  const pool::Frame* frame = pool::Frame::innermost();
  return frame != nullptr ? frame->stop_token() : std::stop_token();
}

inline void throw_if_stopped() {
  const pool::Frame* frame = pool::Frame::innermost();
  if (frame != nullptr && frame->stop_requested()) throw Cancelled();
}

// False if a stop cut it short.
template <class Rep, class Period>
bool sleep_for(std::chrono::duration<Rep, Period> duration) {
  const pool::Limit limit{.deadline = pool::deadline_after(duration), .stop = stop_token()};
  pool::Event().wait([] { return false; }, limit);
  return !limit.stop.stop_requested();
}

}  // namespace this_task

// Declares that this task is about to block, on I/O for example. While the region lasts its worker
// does not count, so another is started if tasks are waiting. Regions may nest.
class BlockingRegion {
 public:
  BlockingRegion() {
    pool::Frame* frame = pool::Frame::innermost();
    if (frame == nullptr || frame->worker == kNotAWorker || frame->blocking) return;
    frame_ = frame;
    frame_->blocking = true;
    frame_->host.set_blocking(true);
  }

  ~BlockingRegion() {
    if (frame_ == nullptr) return;
    frame_->blocking = false;
    frame_->host.set_blocking(false);
  }

  BlockingRegion(const BlockingRegion&) = delete;
  BlockingRegion& operator=(const BlockingRegion&) = delete;

 private:
  pool::Frame* frame_ = nullptr;
};

}  // namespace poolcheck
