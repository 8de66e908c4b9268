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

struct Store {
  // A thread that knows of a witness, through happens-before, cannot read an older store.
  struct Witness {
    ThreadId thread;
    Tick tick;
  };

  std::uint64_t value;
  Store* older;
  // The epoch of its latest reader, above a bit for each order with which that has loaded it.
  std::uint64_t loads;
  std::uint32_t step;
  std::uint8_t size;
  bool seen_by_seq_cst;  // Written or read by a seq_cst operation.
  bool seen_by_all;
  std::uint8_t witness_count;
  std::array<Witness, 4> witnesses;  // The writer, then the readers.
  VectorClock released;
};

namespace {

// How many of its stores a location keeps.
constexpr std::uint32_t kHistory = 4;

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

// The oldest store's place is used again once there are enough.
Store& append_store(Object& object, std::uint64_t value, std::uint8_t size) {
  Store* store = nullptr;
  if (object.kept_stores < kHistory) {
    ++object.kept_stores;
    store = new (arena.allocate<Store>()) Store;
  } else {
    store = object.newest->older->older->older;
    static_assert(kHistory == 4);
  }
  store->value = value;
  store->older = std::exchange(object.newest, store);
  store->loads = 0;
  store->step = run.steps;
  store->size = size;
  store->seen_by_seq_cst = store->seen_by_all = false;
  store->witness_count = 0;
  return *store;
}

// A constructor, or code that is not instrumented, writes without telling us. What memory holds
// then hides all that came before.
Store& newest_store(Object& object, std::uint64_t value, std::uint8_t size) {
  Store* newest = object.newest;
  if (newest != nullptr && newest->value == value && newest->size == size) return *newest;
  Store& initial = append_store(object, value, size);
  initial.step = 0;
  initial.seen_by_all = true;
  initial.released.clear();
  return initial;
}

void note_seq_cst(Store& store, const Thread& self, int order) {
  if (order != __ATOMIC_SEQ_CST) return;
  store.seen_by_seq_cst = true;
  seq_cst_operations.set(self.id, self.tick());
}

void add_witness(Store& store, const Thread& self) {
  if (store.seen_by_all || store.step <= run.visible_through) return;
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

Store& choose_store(Thread& self, const Object& object, int order) {
  std::uint32_t options = 1;
  Store* store = object.newest;
  for (; options < object.kept_stores && !is_inescapable(*store, self, order); ++options) {
    store = store->older;
  }
  if (options == 1) return *store;
  store = object.newest;
  for (auto distance = choose_value(self, ChoiceKind::store, options); distance > 0; --distance) {
    store = store->older;
  }
  return *store;
}

// The race check comes after the acquire and before the release: both belong to this access.
void check_atomic_access(Thread& self, const Object& object, std::uint8_t size, AccessKind kind) {
  if (kind == AccessKind::none || !run.rules.memory_checks) return;
  engine::check_atomic_access(self, object.address, size, kind);
}

void acquire_store(Thread& self, const Object& object, const Store& store, int order) {
  if (acquires(order)) {
    store.released.pass_to(*self.clock);
    engine::acquired(&object.newest);
  } else {
    fences_of(self).acquired.join(store.released);
  }
}

void record_read(const Object& object, const Store& store) {
  if (!is_recording()) [[likely]] {
    return;
  }
  this_step().value = store.value;
  this_step().cause = store.step;
  if (&store != object.newest) this_step().result = StepResult::stale;
}

std::uint64_t orders_loaded(const Store& store, const Thread& self) {
  const std::uint64_t orders = store.loads ^ self.epoch;
  return orders < 2U << __ATOMIC_SEQ_CST ? orders : 0;
}

[[gnu::noinline, gnu::flatten]] std::uint64_t read_anew(Thread& self, Object& object, Read read) {
  Store& newest = newest_store(object, read.newest, read.size);
  Store& store = run.rules.weak_memory && !read.must_be_newest
                     ? choose_store(self, object, read.order)
                     : newest;
  note_seq_cst(store, self, read.order);
  add_witness(store, self);
  acquire_store(self, object, store, read.order);
  store.loads = self.epoch | orders_loaded(store, self) | 1U << read.order;
  record_read(object, store);
  check_atomic_access(self, object, read.size, read.access);
  return store.value;
}

void write_store(Thread& self, Object& object, const Write& write, bool is_update) {
  const Store& previous = *object.newest;
  Store& store = append_store(object, write.after, write.size);
  if (releases(write.order)) {
    store.released.assign(*self.clock);
  } else if (self.fences != nullptr) {
    store.released.assign(self.fences->released);
  } else {
    store.released.clear();
  }
  // Release sequences. C++20 dropped the same-thread rule, but no machine breaks it.
  // An update that acquires and releases has passed the previous store's clock on already.
  if (is_update ? !acquires(write.order) || !releases(write.order)
                : previous.witness_count != 0 && previous.witnesses[0].thread == self.id) {
    store.released.join(previous.released);
  }
  note_seq_cst(store, self, write.order);
  store.witnesses[store.witness_count++] = {self.id, self.tick()};
  if (releases(write.order) || (self.fences != nullptr && self.fences->released[self.id] != 0)) {
    advance_tick(self);
    engine::released(&object.newest);
    engine::released(&any_release);
  }
  if (write.before != write.after) note_change();
}

}  // namespace

// A load that repeats one of the thread's own, as in a spin, has no choice and learns nothing.
[[gnu::flatten]] std::uint64_t read_location(Thread& self, Object& object, Read read) {
  const Store* newest = object.newest;
  const bool repeats = newest != nullptr && (orders_loaded(*newest, self) >> read.order & 1) != 0 &&
                       newest->value == read.newest && newest->size == read.size;
  if (!repeats) return read_anew(self, object, read);
  record_read(object, *newest);
  check_atomic_access(self, object, read.size, read.access);
  return read.newest;
}

[[gnu::flatten]] void write_location(Thread& self, Object& object, const Write& write) {
  check_atomic_access(self, object, write.size, write.access);
  newest_store(object, write.before, write.size);
  write_store(self, object, write, false);
}

// It is no witness of the store that it reads: whoever knows of it knows of the one that it writes.
[[gnu::flatten]] void update_location(Thread& self, Object& object, const Write& write) {
  const Store& read = newest_store(object, write.before, write.size);
  acquire_store(self, object, read, write.order);
  record_read(object, read);
  check_atomic_access(self, object, write.size, AccessKind::atomic_write);
  write_store(self, object, write, true);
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
