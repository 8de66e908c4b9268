// What an earlier schedule of the batch did, for strategies that plan ahead.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "core/mapped.hpp"
#include "core/state.hpp"
#include "strategies/uses.hpp"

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

  void forget() {
    previous_.clear();
    uses_.clear();
  }
  // Schedules are much alike, so only some are recorded, and fewer as the batch goes on.
  void begin(std::uint64_t index) {
    constexpr std::uint64_t kPeriod = 61;
    current_.resize(0);  // Unlike clear(), it reserves the room that record() counts on.
    recording_ = index < 12        ? index % 2 == 0
                 : index < kPeriod ? index % 10 == 0
                                   : index % kPeriod == 0;
  }
  void end() {
    if (!recording_) return;
    std::swap(previous_, current_);
    uses_.begin_schedule();
    for (const Event& event : previous_) {
      uses_.add({key_of(event.address), place_of(event.site, event.kind)}, event.kind,
                event.thread);
    }
  }

  // Of all the recorded schedules.
  [[nodiscard]] const Uses& uses() const { return uses_; }

  [[nodiscard]] bool is_recording() const { return recording_; }
  void record(const Thread& thread) {
    const Operation& operation = thread.pending;
    if (!recording_ || current_.full()) [[likely]] {
      return;
    }
    current_.push_back_unchecked(
        {operation.object->address, operation.site, thread.id, operation.kind});
  }

  [[nodiscard]] std::span<const Event> events() const {
    return {previous_.begin(), previous_.size()};
  }

 private:
  ReservedVector<Event, kCapacity> previous_;
  ReservedVector<Event, kCapacity> current_;
  Uses uses_;
  bool recording_ = false;
};

inline constinit Profile profile;

}  // namespace poolcheck::scheduler
