// The single total order of seq_cst operations and fences is the order in which they run. A stale
// load is allowed unless coherence, or C++20's [atomics.order], would then need another.
#include "model/stores.hpp"

#include <algorithm>
#include <new>
#include <span>

#include "core/choices.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr std::uint32_t kKeptStores = 4;

struct SeqCstFence {
  Witness moment;
  VectorClock fenced;  // All that happened before it or an earlier one.
};
constinit ReservedVector<SeqCstFence, kMaxSteps + 1> seq_cst_fences;

bool is_known(Witness witness, const auto& clock) { return clock[witness.thread] >= witness.tick; }

// The oldest store's place is used again once there are enough.
Store& push_store(Object& object, std::uint64_t value, std::uint8_t size) {
  Store* store = object.newest;
  if (object.kept_stores < kKeptStores) {
    ++object.kept_stores;
    store = new (arena.allocate<Store>()) Store;
  } else {
    for (std::uint32_t age = 1; age < kKeptStores; ++age) store = store->older;
  }
  store->value = value;
  store->older = std::exchange(object.newest, store);
  store->loads = 0;
  store->step = run.steps;
  store->fences_before_seq_cst = Store::kNeverSeqCst;
  store->size = size;
  store->seen_by_all = false;
  store->witness_count = 0;
  return *store;
}

void note_order(Store& store, int order) {
  if (order != __ATOMIC_SEQ_CST) return;
  store.fences_before_seq_cst =
      std::min(store.fences_before_seq_cst, static_cast<std::uint32_t>(seq_cst_fences.size()));
}

bool is_visible_to_all(const Store& store) {
  return store.seen_by_all || store.step <= run.visible_through;
}

void add_witness(Store& store, const Thread& self) {
  if (is_visible_to_all(store)) return;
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

// How many of the seq_cst fences the load must follow: all those up to the last that it knows of.
std::size_t fences_before(const Thread& self, int order) {
  // Those further back are taken as known, which only leaves fewer stores to choose from.
  constexpr std::size_t kFurthestLook = 64;
  std::size_t count = seq_cst_fences.size();
  if (order == __ATOMIC_SEQ_CST) return count;
  const std::size_t least = count - std::min(count, kFurthestLook);
  while (count > least && !is_known(seq_cst_fences[count - 1].moment, *self.clock)) --count;
  return count;
}

bool has_witness_in(const Store& store, const auto& clock) {
#pragma GCC unroll 1
  for (const Witness witness : std::span(store.witnesses.data(), store.witness_count)) {
    if (is_known(witness, clock)) return true;
  }
  return false;
}

// Whether `store` hides all older ones from this load.
bool is_inescapable(const Store& store, const Thread& self, int order) {
  if (is_visible_to_all(store) || has_witness_in(store, *self.clock)) return true;
  if (order == __ATOMIC_SEQ_CST && store.fences_before_seq_cst != Store::kNeverSeqCst) return true;
  const std::size_t fences = fences_before(self, order);
  return fences > store.fences_before_seq_cst ||
         (fences != 0 && has_witness_in(store, seq_cst_fences[fences - 1].fenced));
}

std::uint64_t orders_loaded(const Store& store, const Thread& self) {
  const std::uint64_t orders = store.loads ^ self.epoch;
  return orders < 2U << __ATOMIC_SEQ_CST ? orders : 0;
}

}  // namespace

Store& append_store(Thread& self, Object& object, std::uint64_t value, std::uint8_t size,
                    int order) {
  Store& store = push_store(object, value, size);
  note_order(store, order);
  store.witnesses[store.witness_count++] = {self.id, self.tick()};
  return store;
}

// A constructor, or code that is not instrumented, writes without telling us, and a futex may be
// half of a wider atomic. What memory holds then hides all that came before, but may well continue
// its release sequence.
Store& newest_store(Object& object, std::uint64_t value, std::uint8_t size) {
  Store* previous = object.newest;
  if (previous != nullptr && previous->holds(value, size)) return *previous;
  Store& found = push_store(object, value, size);
  found.step = 0;
  found.seen_by_all = true;
  if (previous != nullptr) found.released.assign(previous->released);
  return found;
}

Store& choose_store(Thread& self, const Object& object, int order) {
  std::uint32_t options = 1;
  Store* store = object.newest;
  for (; options < object.kept_stores && !is_inescapable(*store, self, order); ++options) {
    store = store->older;
  }
  if (options == 1) return *store;
  store = object.newest;
  for (auto age = choose_value(self, ChoiceKind::store, options); age > 0; --age) {
    store = store->older;
  }
  return *store;
}

void note_load(Store& store, const Thread& self, int order) {
  note_order(store, order);
  add_witness(store, self);
  store.cleared_at = 0;
  store.loads = self.epoch | orders_loaded(store, self) | 1U << order;
}

bool has_loaded(const Store& store, const Thread& self, int order) {
  return (orders_loaded(store, self) >> order & 1) != 0;
}

void note_seq_cst_fence(const Thread& self) {
  SeqCstFence& fence = seq_cst_fences.grow() = {{self.id, self.tick()}, {}};
  fence.fenced.assign(*self.clock);
  if (seq_cst_fences.size() > 1) fence.fenced.join((&fence - 1)->fenced);
}

void forget_fences() { seq_cst_fences.clear(); }

}  // namespace poolcheck::scheduler
