// The latest few stores to each atomic, and which of them a load may still read.
#pragma once

#include <array>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// A moment in a thread's history.
struct Witness {
  ThreadId thread;
  Tick tick;
};

struct Store {
  static constexpr std::uint32_t kNeverSeqCst = UINT32_MAX;

  [[nodiscard]] bool holds(std::uint64_t bits, std::uint8_t bytes) const {
    return value == bits && size == bytes;
  }

  std::uint64_t value;
  Store* older;  // Of the oldest that is kept, it means nothing.
  // The epoch of its latest reader, above a bit for each order with which that has loaded it.
  std::uint64_t loads;
  std::uint32_t step;
  std::uint32_t cleared_at;  // The latest step at which that reader loaded it again, with no race.
  // How many seq_cst fences there had been when a seq_cst operation first wrote or read it.
  std::uint32_t fences_before_seq_cst;
  std::uint8_t size;
  bool seen_by_all;
  std::uint8_t witness_count;
  // The writer, then the readers. Whoever knows of one cannot read an older store.
  std::array<Witness, 4> witnesses;
  VectorClock released;
};

// The caller fills in what the new store releases.
Store& append_store(Thread& self, Object& object, std::uint64_t value, std::uint8_t size,
                    int order);

// The store that memory holds.
Store& newest_store(Object& object, std::uint64_t value, std::uint8_t size);

// Any store that the load may read. The object's newest must be up to date.
Store& choose_store(Thread& self, const Object& object, int order);

void note_load(Store& store, const Thread& self, int order);
// Whether the thread has made the same load since its last release.
bool has_loaded(const Store& store, const Thread& self, int order);

// It limits what later loads may read, but makes nothing happen before anything else.
void note_seq_cst_fence(const Thread& self);

void forget_fences();

}  // namespace poolcheck::scheduler
