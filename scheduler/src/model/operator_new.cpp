// operator new, for the allocation fault. The array and nothrow forms call this one.
#include <cstdlib>
#include <new>

#include "core/state.hpp"

// Weak, so that a program may still bring its own.
// NOLINTNEXTLINE(misc-new-delete-overloads): the standard operator delete calls free.
[[gnu::weak, gnu::visibility("default")]] void* operator new(std::size_t size) {
  using poolcheck::scheduler::current;
  using poolcheck::scheduler::run;
  if (current != nullptr && run.hooks.allow_allocation != nullptr &&
      !run.hooks.allow_allocation()) {
    throw std::bad_alloc();
  }
  for (;;) {
    if (void* block = std::malloc(size)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}
