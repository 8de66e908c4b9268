// A stack and thread-local storage for each fiber. The storage belongs to a real thread that sleeps
// for ever, so errno, exceptions, keys and pthread_self() all work once the FS base points at it.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "core/state.hpp"
#include "fibers/layout.hpp"

namespace poolcheck::scheduler {

inline std::uintptr_t stack_begin_of(ThreadId id) { return kStacksBegin + id * kStackSpan; }

// On x86-64, glibc's thread handle is also the thread's FS base.
inline void use_thread_storage(pthread_t handle) {
  asm volatile("wrfsbase %0" : : "r"(handle) : "memory");
}

// Slot 0 takes the calling thread's storage.
void adopt_main_slot();

ThreadId prepared_slots();
// Changes libc's state, so it must come before a snapshot.
void prepare_slots(ThreadId count);
void save_thread_storage();

struct Slot {
  pthread_t handle;
  std::uintptr_t stack_top;
};
// Starts the slot's real thread, once any earlier one has ended. `body` must keep off the stack
// below the slot's top.
Slot start_slot_thread(ThreadId id, void (*body)(ThreadId));

// Its thread-local storage is as it was at the snapshot.
Slot fresh_slot(ThreadId id);

}  // namespace poolcheck::scheduler
