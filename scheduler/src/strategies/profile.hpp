// What an earlier schedule of the batch did, for strategies that plan ahead.
#pragma once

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
  static constexpr std::size_t kCapacity = 1 << 16;

  void forget() { previous_.clear(); }
  // Schedules are much alike, so only some are recorded.
  void begin(std::uint64_t index) {
    constexpr std::uint64_t kPeriod = 7;
    current_.clear();
    recording_ = index % kPeriod == 0;
  }
  void end() {
    if (recording_) std::swap(previous_, current_);
  }

  void record(const Thread& thread) {
    const Operation& operation = thread.pending;
    if (!recording_ || current_.full()) return;
    current_.push_back({operation.object != nullptr ? operation.object->address : 0, operation.site,
                        thread.id, operation.kind});
  }

  [[nodiscard]] std::span<const Event> events() const {
    return {previous_.begin(), previous_.size()};
  }

 private:
  ReservedVector<Event, kCapacity> previous_;
  ReservedVector<Event, kCapacity> current_;
  bool recording_ = false;
};

inline constinit Profile profile;

}  // namespace poolcheck::scheduler
