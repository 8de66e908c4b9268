#include "fibers/slots.hpp"

#include <link.h>
#include <linux/futex.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/interpose.hpp"
#include "core/kernel.hpp"
#include "core/mapped.hpp"
#include "fibers/heap.hpp"
#include "model/exit_handlers.hpp"

namespace poolcheck::scheduler {
namespace {

// Of glibc's thread descriptor. Between these two parts lies padding.
constexpr std::size_t kHeaderBytes = 0x40;
constexpr std::size_t kCancellationOffset = 0x2f0;
constexpr std::size_t kCancellationBytes = 0x20;
constexpr std::size_t kDescriptorBytes = 0x640;  // With the first key values.

struct Storage {
  std::array<Slot, kMaxThreads> slots{};
  ThreadId count = 0;
  std::size_t bytes_below = 0;  // Static thread-local variables lie just below the descriptor.
  ReservedVector<std::byte, std::size_t{16} << 30> saved;
  // The loader keeps the main thread's table of dynamic storage in memory that nothing rewinds.
  std::span<std::byte> main_table;
  std::size_t last_module = 0;  // No later entry of it is used.

  [[nodiscard]] std::size_t bytes_each() const { return bytes_below + kDescriptorBytes; }
  [[nodiscard]] void* begin_of(ThreadId id) const {
    return reinterpret_cast<void*>(slots[id].handle - bytes_below);
  }
};
constinit Storage storage;

struct Donation {
  ThreadId id;
  void (*body)(ThreadId);
  std::uintptr_t stack_pointer;  // Zero until the thread runs.
};

void* donate_storage(void* argument) {
  auto& donation = *static_cast<Donation*>(argument);
  const auto [id, body, unset] = donation;
  __atomic_store_n(&donation.stack_pointer,
                   reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)), __ATOMIC_RELEASE);
  kernel(SYS_futex, &donation.stack_pointer, FUTEX_WAKE_PRIVATE, 1);
  body(id);
  return nullptr;
}

int measure_static_storage(dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
  storage.last_module = std::max(storage.last_module, module->dlpi_tls_modid);
  const auto block = reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data);
  if (block != 0 && !is_in_heap(block)) {
    storage.bytes_below =
        std::max(storage.bytes_below, align_up(storage.slots[0].handle - block, 64));
  }
  return 0;
}

std::span<std::byte> dynamic_storage_table(pthread_t handle) {
  constexpr std::size_t kEntryBytes = 16;  // The entry before the first holds the length.
  std::byte* table = reinterpret_cast<std::byte**>(handle)[1];
  std::size_t length = 0;
  std::memcpy(&length, table - kEntryBytes, sizeof length);
  return {table, (std::min(length, storage.last_module) + 1) * kEntryBytes};
}

}  // namespace

void adopt_main_slot() {
  reserve(kStackSize, Sharing::own, stack_begin_of(0));
  storage.slots[0] = {pthread_self(), stack_begin_of(0) + kStackSize};
  storage.count = 1;
}

ThreadId prepared_slots() { return storage.count; }

Slot start_slot_thread(ThreadId id, void (*body)(ThreadId)) {
  Slot& slot = storage.slots[id];
  if (slot.handle == 0) {
    reserve(kStackSize, Sharing::own, stack_begin_of(id));
  } else {
    POOLCHECK_REAL(pthread_join)(slot.handle, nullptr);
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, reinterpret_cast<void*>(stack_begin_of(id)), kStackSize);
  Donation donation{id, body, 0};
  if (POOLCHECK_REAL(pthread_create)(&slot.handle, &attributes, donate_storage, &donation) != 0) {
    die("cannot create a thread; is there a limit on processes?");
  }
  while (__atomic_load_n(&donation.stack_pointer, __ATOMIC_ACQUIRE) == 0) {
    kernel(SYS_futex, &donation.stack_pointer, FUTEX_WAIT_PRIVATE, 0, nullptr);
  }
  // Clear of the real thread's frames, and staggered so that stacks do not share cache sets.
  slot.stack_top = donation.stack_pointer - 2 * kPageSize - id * 0x340 % kPageSize;
  return slot;
}

void prepare_slots(ThreadId count) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (; storage.count < count; ++storage.count) {
    start_slot_thread(storage.count, [](ThreadId) {
      for (;;) kernel(SYS_pause);
    });
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void save_thread_storage() {
  dl_iterate_phdr(measure_static_storage, nullptr);
  storage.main_table = dynamic_storage_table(storage.slots[0].handle);
  const std::size_t all_slots = storage.count * storage.bytes_each();
  storage.saved.resize(all_slots + storage.main_table.size());
  for (ThreadId id = 0; id < storage.count; ++id) {
    std::memcpy(&storage.saved[id * storage.bytes_each()], storage.begin_of(id),
                storage.bytes_each());
  }
  std::memcpy(&storage.saved[all_slots], storage.main_table.data(), storage.main_table.size());
}

Slot fresh_slot(ThreadId id) {
  auto* begin = static_cast<std::byte*>(storage.begin_of(id));
  const std::byte* saved = &storage.saved[id * storage.bytes_each()];
  if (has_ever_made_keys) {
    std::memcpy(begin, saved, storage.bytes_each());
  } else {
    const std::size_t cancellation = storage.bytes_below + kCancellationOffset;
    std::memcpy(begin, saved, storage.bytes_below + kHeaderBytes);
    std::memcpy(begin + cancellation, saved + cancellation, kCancellationBytes);
  }
  if (id == 0) {
    std::memcpy(storage.main_table.data(), &storage.saved[storage.count * storage.bytes_each()],
                storage.main_table.size());
  }
  return storage.slots[id];
}

// The main thread runs on a stack of ours, and libc would look in /proc for it.
POOLCHECK_EXPORT int pthread_getattr_np(pthread_t thread, pthread_attr_t* attributes) {
  if (current == nullptr || thread != storage.slots[0].handle) {
    return POOLCHECK_REAL(pthread_getattr_np)(thread, attributes);
  }
  pthread_attr_init(attributes);
  return pthread_attr_setstack(attributes, reinterpret_cast<void*>(stack_begin_of(0)), kStackSize);
}

}  // namespace poolcheck::scheduler
