#include "fibers/heap.hpp"

#include <array>

#include "core/ending.hpp"
#include "core/mapped.hpp"
#include "core/recorder.hpp"
#include "fibers/race_detector.hpp"
#include "fibers/snapshot.hpp"

namespace poolcheck::scheduler {
namespace {

struct BlockHeader {
  std::size_t size;
  std::uintptr_t address;  // Of the block, which tells a real header from other bytes.
};
static_assert(sizeof(BlockHeader) == kGranule);

// Offsets from the heap's base. Below `floor` lies what the snapshot holds.
struct Heap {
  std::uintptr_t floor;
  std::uintptr_t kept;   // How much below the floor is in use.
  std::uintptr_t first;  // Of this schedule's blocks.
  std::uintptr_t top;
};

struct Heaps {
  std::array<Heap, kHeapCount> list{};
  ReservedVector<std::uint16_t, kHeapCount> in_use;  // In this schedule.
  std::uint64_t live_bytes = 0;
  std::uint64_t small_bytes = 0;  // Freed or not, they stay resident.
  std::uint64_t live_at_snapshot = 0;
  bool mapped = false;
};
constinit Heaps heaps;

constexpr std::size_t kLargeBlock = 1 << 20;

std::uintptr_t base_of(std::size_t index) { return kHeapsBegin + index * kHeapSpan; }

[[gnu::noinline]] void open_heap(std::size_t index) {
  if (!std::exchange(heaps.mapped, true)) {
    reserve(kHeapsSpan, Sharing::own, kHeapsBegin);
    reserve(kHeapsSpan / kGranule, Sharing::own, kFreedMapBegin);
  }
  // Staggered, or the first blocks of all threads would compete for the same cache sets.
  Heap& heap = heaps.list[index];
  heap.first = heap.top = heap.floor + kGranule + index * 0x4c0 % kPageSize;
  heaps.in_use.push_back(static_cast<std::uint16_t>(index));
}

std::uintptr_t bump(std::size_t size, std::size_t alignment) {
  const std::size_t index = current != nullptr ? current->id : kMaxThreads;
  Heap& heap = heaps.list[index];
  if (heap.top == 0) [[unlikely]] {
    open_heap(index);
  }
  const std::uintptr_t offset = align_up(heap.top + sizeof(BlockHeader), alignment);
  if (offset + size > kHeapSpan) [[unlikely]] {
    if (current == nullptr) die("the host's heap is full");
    end_schedule(Ending::limit, "a thread allocated more than 8 GiB in one schedule");
  }
  heap.top = align_up(offset + size, kGranule);
  return base_of(index) + offset;
}

BlockHeader& header_of(const void* block) {
  return *(static_cast<BlockHeader*>(const_cast<void*>(block)) - 1);
}

void give_back_if_large(std::uintptr_t address, std::size_t size) {
  if (size < kLargeBlock) [[likely]] {
    return;
  }
  // The snapshot's pages must not vanish behind its back.
  const std::size_t index = (address - kHeapsBegin) / kHeapSpan;
  if (address - base_of(index) >= heaps.list[index].floor)
    wipe(reinterpret_cast<void*>(address), size);
}

[[gnu::noinline, gnu::flatten]] void retire_checked(Thread& self, std::uintptr_t address,
                                                    std::size_t size, Site site) {
  if (is_recording()) record_if_earlier_access(self, address, size, AccessKind::free, site);
  if (run.past_checkpoint) check_and_mark_free(self, address, size, site);
  std::fill_n(freed_mark(address), align_up(std::min(size, kLargeBlock), kGranule) / kGranule, 1);
  give_back_if_large(address, size);
}

}  // namespace

void* allocate_block(std::size_t size, std::size_t alignment, Site site) {
  // No machine could grant this, so the program is asking in order to see it fail.
  constexpr std::size_t kAbsurd = std::size_t{1} << 40;
  if (size >= kAbsurd) [[unlikely]] {
    return nullptr;
  }
  heaps.live_bytes += size;
  heaps.small_bytes += size < kLargeBlock ? size + kGranule : 0;
  if (current != nullptr) {
    if (heaps.live_bytes > kMaxLiveHeapBytes) [[unlikely]] {
      end_at(site, Ending::out_of_memory, "more than 2 GiB of heap is in use");
    }
    if (heaps.small_bytes > 2 * kMaxLiveHeapBytes) [[unlikely]] {
      end_schedule(Ending::limit, "a schedule allocated more than 4 GiB in small blocks");
    }
  }
  const std::uintptr_t address = bump(std::max<std::size_t>(size, 1), alignment);
  auto* block = reinterpret_cast<void*>(address);
  header_of(block) = {size, address};
  return block;
}

void free_block(void* block, Site site) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  Thread* self = current;
  if (!is_in_heap(address) || header_of(block).address != address) [[unlikely]] {
    if (self != nullptr) end_at(site, Ending::crash, "free of memory that malloc did not return");
    return;
  }
  if (*freed_mark(address) != 0) [[unlikely]] {
    if (self != nullptr)
      end_by_use_after_free(*self, address, 1, AccessKind::free, site, "a double free");
    return;
  }
  const std::size_t size = header_of(block).size;
  heaps.live_bytes -= size;
  *freed_mark(address) = 1;
  if (self != nullptr && run.rules.memory_checks) return retire_checked(*self, address, size, site);
  give_back_if_large(address, size);
}

std::size_t size_of_block(const void* block) { return header_of(block).size; }

void* allocate_pages(std::size_t size) {
  if (size > kHeapSpan / 2) return nullptr;
  return reinterpret_cast<void*>(bump(align_up(size, kPageSize), kPageSize));
}

void add_heaps_to_snapshot() {
  for (const std::size_t index : heaps.in_use) {
    Heap& heap = heaps.list[index];
    heap = {align_up(heap.top, kPageSize * kGranule), heap.top, 0, 0};
  }
  heaps.in_use.clear();
  for (std::size_t index = 0; index < kHeapCount; ++index) {
    const std::uintptr_t kept = heaps.list[index].kept;
    if (kept == 0) continue;
    add_to_snapshot(base_of(index), kept);
    add_to_snapshot(reinterpret_cast<std::uintptr_t>(freed_mark(base_of(index))), kept / kGranule);
  }
  heaps.live_at_snapshot = heaps.live_bytes;
}

void rewind_heaps() {
  for (const std::size_t index : heaps.in_use) {
    Heap& heap = heaps.list[index];
    const std::uintptr_t first = base_of(index) + heap.first;
    wipe(reinterpret_cast<void*>(first), heap.top - heap.first);
    wipe(freed_mark(first), (heap.top - heap.first) / kGranule);
    heap.top = 0;
  }
  heaps.in_use.clear();
  heaps.live_bytes = heaps.live_at_snapshot;
  heaps.small_bytes = 0;
}

}  // namespace poolcheck::scheduler
