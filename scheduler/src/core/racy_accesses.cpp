#include "core/racy_accesses.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/objects.hpp"
#include "core/recorder.hpp"

namespace poolcheck::scheduler {
namespace {

struct Bytes {
  std::uintptr_t address;
  std::size_t size;

  [[nodiscard]] bool overlap(Bytes other) const {
    return address < other.address + other.size && other.address < address + size;
  }
};

// The latest few, since those are the nearest to the failure.
class RacyBytes {
 public:
  void clear() { added_ = 0; }
  void add(Bytes bytes) {
    if (std::ranges::any_of(all(), [=](Bytes known) { return known.overlap(bytes); })) return;
    ring_[added_++ % ring_.size()] = bytes;
  }
  [[nodiscard]] std::span<const Bytes> all() const {
    return {ring_.data(), std::min(added_, ring_.size())};
  }

 private:
  std::array<Bytes, 32> ring_{};
  std::size_t added_ = 0;
};

constinit RacyBytes racy_bytes;
bool has_access_step = false;

bool is_worth_recording() {
  constexpr std::uint32_t kLastSteps = 1000;
  return has_access_step && recorder.expected.last_step - run.steps < kLastSteps;
}

// Unwinding is slow, and a spin repeats one access a thousand times in a step.
bool is_told_in_this_step(const Thread& self, Bytes variable, AccessKind kind, Site site) {
  const Operation& step = self.pending;
  if (step.site == site && step.access == kind && variable.overlap({step.object->address, 1}))
    return true;
  const Trace& trace = *recorder.trace;
  for (std::uint32_t index = trace.racy_access_count; index-- > 0;) {
    const RacyAccess& told = trace.racy_accesses[index];
    if (told.access.step != run.steps) break;
    if (told.site == site && told.access.address == variable.address && told.access.kind == kind)
      return true;
  }
  return false;
}

RacyAccess& add_racy_access(const Thread& self, Bytes variable, AccessKind kind, Site site) {
  Trace& trace = *recorder.trace;
  if (trace.racy_access_count == trace.racy_accesses.size()) {
    trace.racy_access_count /= 2;
    std::ranges::copy(std::span(trace.racy_accesses).last(trace.racy_access_count),
                      trace.racy_accesses.begin());
  }
  RacyAccess& racy = trace.racy_accesses[trace.racy_access_count++];
  describe_access(racy.access, self, variable.address, variable.size, kind, site);
  racy.variable = object_at(reinterpret_cast<void*>(variable.address)).id;
  racy.site = site;
  racy.events_before = run.events;
  racy.is_announcement = false;
  return racy;
}

}  // namespace

void forget_racy_accesses() {
  racy_bytes.clear();
  has_access_step = false;
}

void learn_racy_bytes(std::uintptr_t address, std::size_t size) {
  if (!is_recording()) racy_bytes.add({address, size});
}

void note_access_step(Thread& self) {
  const Operation& operation = self.pending;
  const Bytes bytes{operation.object->address, 1};  // A wide access may span several variables.
  if (!is_recording()) {
    has_access_step = true;
    racy_bytes.add(bytes);
  } else if (is_worth_recording()) {
    add_racy_access(self, bytes, operation.access, operation.site).is_announcement = true;
  }
}

[[gnu::noinline]] void record_if_racy_access(Thread& self, std::uintptr_t address, std::size_t size,
                                             AccessKind kind, Site site) {
  if (!is_worth_recording() || (kind != AccessKind::read && kind != AccessKind::write)) return;
  for (const Bytes variable : racy_bytes.all()) {
    if (variable.overlap({address, size}) && !is_told_in_this_step(self, variable, kind, site)) {
      add_racy_access(self, variable, kind, site);
    }
  }
}

}  // namespace poolcheck::scheduler
