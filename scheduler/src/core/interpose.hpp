// Taking libc's place. A definition marked POOLCHECK_EXPORT is found before libc's by the program
// and by every shared library; POOLCHECK_REAL reaches the one that it hides.
#pragma once

#include <dlfcn.h>

#include <cstdint>

#define POOLCHECK_EXPORT extern "C" __attribute__((visibility("default"), used))

// For the calls that make up most of a schedule: all that they use is inlined into them, and they
// lie side by side.
#define POOLCHECK_HOT_EXPORT POOLCHECK_EXPORT __attribute__((flatten, hot))

// Where the program called from. Use it only in the function that the program calls.
#define POOLCHECK_SITE reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))

#define POOLCHECK_LOOK_UP(name, lookup)                             \
  reinterpret_cast<decltype(&::name)>([] {                          \
    static void* cache = nullptr;                                   \
    void* found_symbol = __atomic_load_n(&cache, __ATOMIC_RELAXED); \
    if (found_symbol == nullptr) {                                  \
      found_symbol = lookup;                                        \
      __atomic_store_n(&cache, found_symbol, __ATOMIC_RELAXED);     \
    }                                                               \
    return found_symbol;                                            \
  }())

#define POOLCHECK_REAL(name) POOLCHECK_LOOK_UP(name, dlsym(RTLD_NEXT, #name))

// Before 2.36, glibc's dlsym(RTLD_NEXT) returns the oldest version of a symbol.
#define POOLCHECK_REAL_VERSION(name, version) \
  POOLCHECK_LOOK_UP(name, dlvsym(RTLD_NEXT, #name, version))
