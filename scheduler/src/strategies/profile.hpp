// What the previous schedule of the batch did, for strategies that plan ahead.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "core/mapped.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// Each thread has a heap and a stack of its own at a fixed place, so an address names the same
// object in every schedule: by its allocating thread and its position among that thread's blocks.
struct Event {
  std::uintptr_t address;  // 0 for an operation on no object.
  Site site;
  ThreadId thread;
  OperationKind kind;
};

class Profile {
 public:
  void forget() { previous_.clear(); }
  void begin() { current_.clear(); }
  void end() {
    std::swap(previous_, current_);
    slots_ = run.slots;
    for (ThreadId id = 0; id < slots_; ++id) parents_[id] = threads[id].parent;
  }

  void record(const Thread& thread) {
    const Operation& operation = thread.pending;
    if (current_.full()) return;
    current_.push_back({operation.object != nullptr ? operation.object->address : 0, operation.site,
                        thread.id, operation.kind});
  }

  [[nodiscard]] std::span<const Event> events() const {
    return {previous_.begin(), previous_.size()};
  }
  // Meaningful only if there are events.
  [[nodiscard]] std::span<const ThreadId> parents() const { return {parents_.data(), slots_}; }

 private:
  ReservedVector<Event, 1 << 16> previous_;
  ReservedVector<Event, 1 << 16> current_;
  std::array<ThreadId, kMaxThreads> parents_{};
  ThreadId slots_ = 0;
};

inline constinit Profile profile;

}  // namespace poolcheck::scheduler
