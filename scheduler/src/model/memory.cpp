// Every execution that this produces is one that C++ allows. The converse does not hold: stores
// enter the modification order as they execute, and no load reads a store that has yet to run.
#include "model/memory.hpp"

#include <new>

#include "core/fairness.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "model/stores.hpp"

namespace poolcheck::scheduler {

struct FenceClocks {
  VectorClock released;  // What later relaxed stores publish.
  VectorClock acquired;  // What earlier relaxed loads leave for a fence to acquire.
};

namespace {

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

// The race check comes after the acquire and before the release: both belong to this access.
// Returns whether it is sure that nothing was amiss.
bool check_atomic_access(Thread& self, const Object& object, const auto& access, AccessKind kind) {
  if (!run.rules.memory_checks) return true;
  return access.may_race && engine::check_atomic_access(self, object.address, access.size, kind);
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
  if (&store == object.newest) return;
  this_step().result = StepResult::stale;
  this_step().missed = object.newest->step;
}

[[gnu::noinline, gnu::flatten]] std::uint64_t read_anew(Thread& self, Object& object, Read read) {
  Store& newest = newest_store(object, read.newest, read.size);
  Store& store = run.rules.weak_memory && !read.must_be_newest
                     ? choose_store(self, object, read.order)
                     : newest;
  note_load(store, self, read.order);
  acquire_store(self, object, store, read.order);
  record_read(object, store);
  check_atomic_access(self, object, read, AccessKind::atomic_read);
  return store.value;
}

void write_store(Thread& self, Object& object, const Write& write, bool is_update) {
  const Store& previous = *object.newest;
  Store& store = append_store(self, object, write.after, write.size, write.order);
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
  if (releases(write.order) || (self.fences != nullptr && self.fences->released[self.id] != 0)) {
    advance_tick(self);
    engine::released(&object.newest);
    engine::released(&any_release);
  }
  if (write.before != write.after) note_change();
}

// A load that repeats one of the thread's own, as in a spin, has no choice and learns nothing.
[[gnu::noinline, gnu::flatten]] std::uint64_t read_again(Thread& self, Object& object, Read read) {
  record_read(object, *object.newest);
  const bool is_clear = check_atomic_access(self, object, read, AccessKind::atomic_read);
  if (is_clear && !is_recording()) object.newest->cleared_at = run.steps;
  return read.newest;
}

[[gnu::noinline]] std::uint64_t read_by_clocks(Thread& self, Object& object, Read read) {
  const Store* newest = object.newest;
  if (newest == nullptr || !has_loaded(*newest, self, read.order) ||
      !newest->holds(read.newest, read.size)) {
    return read_anew(self, object, read);
  }
  // Nor can it have come to race, unless another thread has run.
  if (newest->cleared_at <= run.switched_at) return read_again(self, object, read);
  engine::check_not_freed(self, object.address);
  return read.newest;
}

[[gnu::noinline, gnu::flatten]] void write_by_clocks(Thread& self, Object& object,
                                                     const Write& write) {
  check_atomic_access(self, object, write, AccessKind::atomic_write);
  newest_store(object, write.before, write.size);
  write_store(self, object, write, false);
}

// It is no witness of the store that it reads: whoever knows of it knows of the one that it writes.
[[gnu::noinline, gnu::flatten]] void update_by_clocks(Thread& self, Object& object,
                                                      const Write& write) {
  const Store& read = newest_store(object, write.before, write.size);
  acquire_store(self, object, read, write.order);
  record_read(object, read);
  check_atomic_access(self, object, write, AccessKind::atomic_write);
  write_store(self, object, write, true);
}

void access_without_clocks(int order, bool changes) {
  if (order != __ATOMIC_SEQ_CST && run.rules.weak_memory) require_clocks();
  if (changes) note_change();
}

}  // namespace

std::uint64_t read_location(Thread& self, Object& object, Read read) {
  if (run.keeps_clocks) return read_by_clocks(self, object, read);
  access_without_clocks(read.order, false);
  return read.newest;
}

void write_location(Thread& self, Object& object, const Write& write) {
  if (run.keeps_clocks) return write_by_clocks(self, object, write);
  access_without_clocks(write.order, write.before != write.after);
}

void update_location(Thread& self, Object& object, const Write& write) {
  if (run.keeps_clocks) return update_by_clocks(self, object, write);
  access_without_clocks(write.order, write.before != write.after);
}

void apply_fence(Thread& self, int order) {
  if (!run.keeps_clocks) return;
  if (acquires(order)) {
    fences_of(self).acquired.pass_to(*self.clock);
    engine::acquired(&any_release);
  }
  if (order == __ATOMIC_SEQ_CST) note_seq_cst_fence(self);
  if (releases(order)) {
    fences_of(self).released.assign(*self.clock);
    advance_tick(self);
  }
}

}  // namespace poolcheck::scheduler
