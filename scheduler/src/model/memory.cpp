// Every execution that this produces is one that C++ allows. The converse does not hold: stores
// enter the modification order as they execute, and no load reads a store that has yet to run.
#include "model/memory.hpp"

#include <algorithm>
#include <new>

#include "core/choices.hpp"
#include "core/fairness.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"

namespace poolcheck::scheduler {

struct FenceClocks {
  VectorClock released;  // What later relaxed stores publish.
  VectorClock acquired;  // What earlier relaxed loads leave for a fence to acquire.
};

struct Location {
  static constexpr std::uint32_t kHistory = 4;

  // A thread that knows of a witness, through happens-before, cannot read an older store.
  struct Witness {
    ThreadId thread;
    Tick tick;
  };

  struct Store {
    std::uint64_t value;
    std::uint32_t step;
    bool seen_by_seq_cst;  // Written or read by a seq_cst operation.
    bool seen_by_all;
    std::uint8_t witness_count;
    std::array<Witness, 4> witnesses;  // The writer, then the readers.
    VectorClock released;
  };

  Store& behind(std::uint32_t distance) { return stores[(count - 1 - distance) % kHistory]; }

  std::uint32_t count;
  std::uint8_t size;
  std::array<Store, kHistory> stores;
};

namespace {

using Store = Location::Store;

// What seq_cst fences have passed on so far, and the seq_cst operations that they must follow.
constinit VectorClock fenced;
constinit VectorClock seq_cst_operations;
// For a race detector that knows nothing of fences: it stands for whatever a fence could acquire.
constinit char any_release = 0;

bool acquires(int order) { return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE; }
bool releases(int order) { return order >= __ATOMIC_RELEASE; }

[[gnu::noinline]] FenceClocks* new_fence_clocks() {
  return new (arena.allocate<FenceClocks>()) FenceClocks;
}

FenceClocks& fences_of(Thread& self) {
  if (self.fences == nullptr) [[unlikely]] {
    self.fences = new_fence_clocks();
  }
  return *self.fences;
}

Store& append_store(Location& location, std::uint64_t value) {
  ++location.count;
  Store& store = location.behind(0);
  if (location.count <= Location::kHistory) new (&store.released) VectorClock;
  store.value = value;
  store.step = run.steps;
  store.seen_by_seq_cst = store.seen_by_all = false;
  store.witness_count = 0;
  return store;
}

[[gnu::noinline]] Location& begin_history(Object& object, std::uint64_t newest, std::uint8_t size) {
  if (object.location == nullptr) object.location = arena.allocate<Location>();
  Location& location = *object.location;
  location.count = 0;
  location.size = size;
  Store& initial = append_store(location, newest);
  initial.step = 0;
  initial.seen_by_all = true;
  return location;
}

// A constructor, or code that is not instrumented, writes without telling us. The history then
// starts again from what memory holds.
Location& location_of(Object& object, std::uint64_t newest, std::uint8_t size) {
  Location* location = object.location;
  if (location != nullptr && location->size == size && location->behind(0).value == newest) {
    return *location;
  }
  return begin_history(object, newest, size);
}

void add_witness(Store& store, Thread& self, int order) {
  if (order == __ATOMIC_SEQ_CST) {
    store.seen_by_seq_cst = true;
    seq_cst_operations.set(self.id, self.tick());
  }
  if (store.seen_by_all || (store.witness_count != 0 && store.step <= run.visible_through)) return;
#pragma GCC unroll 1
  for (std::uint8_t i = 0; i < store.witness_count; ++i) {
    if (store.witnesses[i].thread == self.id) return;
  }
  if (store.witness_count == store.witnesses.size()) {
    store.seen_by_all = true;
  } else {
    store.witnesses[store.witness_count++] = {self.id, self.tick()};
  }
}

// Whether `store` hides all older ones from this load.
bool is_inescapable(const Store& store, const Thread& self, int order) {
  const bool seq_cst = order == __ATOMIC_SEQ_CST;
  if (store.seen_by_all || store.step <= run.visible_through ||
      (seq_cst && store.seen_by_seq_cst)) {
    return true;
  }
#pragma GCC unroll 1
  for (const auto [thread, tick] : std::span(store.witnesses.data(), store.witness_count)) {
    if ((*self.clock)[thread] >= tick || (seq_cst && fenced[thread] >= tick)) return true;
  }
  return false;
}

std::uint32_t choose_distance(Thread& self, Location& location, int order) {
  const std::uint32_t kept = std::min(location.count, Location::kHistory);
  std::uint32_t options = 1;
  while (options < kept && !is_inescapable(location.behind(options - 1), self, order)) ++options;
  return options == 1 ? 0 : choose_value(self, ChoiceKind::store, options);
}

// The race check comes after the acquire and before the release: both belong to this access.
void check_atomic_access(Thread& self, const Object& object, std::uint8_t size, AccessKind kind) {
  if (kind == AccessKind::none || !run.rules.memory_checks) return;
  engine::check_atomic_access(self, object.address, size, kind);
}

std::uint64_t read_store(Thread& self, Location& location, std::uint32_t distance, int order) {
  Store& store = location.behind(distance);
  add_witness(store, self, order);
  if (acquires(order)) {
    store.released.pass_to(*self.clock);
    engine::acquired(&location);
  } else {
    fences_of(self).acquired.join(store.released);
  }
  if (is_recording()) [[unlikely]] {
    this_step().value = store.value;
    this_step().cause = store.step;
    if (distance != 0) this_step().result = StepResult::stale;
  }
  return store.value;
}

void write_store(Thread& self, Location& location, const Write& write, bool is_update) {
  const Store& previous = location.behind(0);
  Store& store = append_store(location, write.after);
  if (releases(write.order)) {
    store.released.assign(*self.clock);
  } else {
    store.released.assign(fences_of(self).released);
  }
  // Release sequences. C++20 dropped the same-thread rule, but no machine breaks it.
  // An update that acquires and releases has passed the previous store's clock on already.
  if (is_update ? !acquires(write.order) || !releases(write.order)
                : previous.witness_count != 0 && previous.witnesses[0].thread == self.id) {
    store.released.join(previous.released);
  }
  add_witness(store, self, write.order);
  if (releases(write.order) || fences_of(self).released[self.id] != 0) {
    advance_tick(self);
    engine::released(&location);
    engine::released(&any_release);
  }
  if (write.before != write.after) note_change();
}

}  // namespace

[[gnu::flatten]] std::uint64_t read_location(Thread& self, Object& object, Read read) {
  Location& location = location_of(object, read.newest, read.size);
  const std::uint32_t distance = run.rules.weak_memory && !read.must_be_newest
                                     ? choose_distance(self, location, read.order)
                                     : 0;
  const std::uint64_t value = read_store(self, location, distance, read.order);
  check_atomic_access(self, object, read.size, read.access);
  return value;
}

[[gnu::flatten]] void write_location(Thread& self, Object& object, const Write& write) {
  check_atomic_access(self, object, write.size, write.access);
  write_store(self, location_of(object, write.before, write.size), write, false);
}

[[gnu::flatten]] void update_location(Thread& self, Object& object, const Write& write) {
  Location& location = location_of(object, write.before, write.size);
  read_store(self, location, 0, write.order);
  check_atomic_access(self, object, write.size, AccessKind::atomic_write);
  write_store(self, location, write, true);
}

void apply_fence(Thread& self, int order) {
  if (acquires(order)) {
    fences_of(self).acquired.pass_to(*self.clock);
    engine::acquired(&any_release);
  }
  if (order == __ATOMIC_SEQ_CST) {
    seq_cst_operations.pass_to(*self.clock);
    acquire_from(self, fenced);
    fenced.join(*self.clock);
    engine::released(&fenced);
  }
  if (releases(order)) {
    fences_of(self).released.assign(*self.clock);
    advance_tick(self);
  }
}

void reset_memory_model() {
  fenced = {};
  seq_cst_operations = {};
}

}  // namespace poolcheck::scheduler
