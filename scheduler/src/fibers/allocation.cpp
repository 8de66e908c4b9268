// malloc and its family. glibc calls these too, so its own allocations are rewound as well.
#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/interpose.hpp"
#include "core/lifecycle.hpp"
#include "core/mapped.hpp"
#include "fibers/heap.hpp"

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}

namespace poolcheck::scheduler {
namespace {

void* allocate_or_fail(std::size_t size, std::size_t alignment, std::uintptr_t site) {
  void* block = allocate_block(size, alignment, site);
  if (block == nullptr) errno = ENOMEM;
  return block;
}

}  // namespace

POOLCHECK_HOT_EXPORT void* malloc(std::size_t size) {
  if (!is_worker_process()) return __libc_malloc(size);
  return allocate_or_fail(size, kGranule, POOLCHECK_SITE);
}

POOLCHECK_HOT_EXPORT void free(void* block) {
  if (!is_worker_process()) return __libc_free(block);
  if (block != nullptr) free_block(block, POOLCHECK_SITE);
}

POOLCHECK_EXPORT void* calloc(std::size_t count, std::size_t size) {
  if (!is_worker_process()) return __libc_calloc(count, size);
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
  return allocate_or_fail(bytes, kGranule, POOLCHECK_SITE);
}

POOLCHECK_EXPORT void* realloc(void* block, std::size_t size) {
  if (!is_worker_process()) return __libc_realloc(block, size);
  if (block == nullptr) return allocate_or_fail(size, kGranule, POOLCHECK_SITE);
  void* moved = size != 0 ? allocate_or_fail(size, kGranule, POOLCHECK_SITE) : nullptr;
  if (moved != nullptr) std::memcpy(moved, block, std::min(size, size_of_block(block)));
  if (moved != nullptr || size == 0) free_block(block, POOLCHECK_SITE);
  return moved;
}

POOLCHECK_EXPORT void* memalign(std::size_t alignment, std::size_t size) {
  if (!is_worker_process()) return __libc_memalign(alignment, size);
  return allocate_or_fail(size, std::bit_ceil(std::max(alignment, kGranule)), POOLCHECK_SITE);
}

POOLCHECK_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) {
  return ::memalign(alignment, size);
}

POOLCHECK_EXPORT int posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* aligned = ::memalign(alignment, size);
  if (aligned == nullptr) return ENOMEM;
  *block = aligned;
  return 0;
}

POOLCHECK_EXPORT void* valloc(std::size_t size) { return ::memalign(kPageSize, size); }
POOLCHECK_EXPORT void* pvalloc(std::size_t size) { return ::valloc(align_up(size, kPageSize)); }

POOLCHECK_EXPORT std::size_t malloc_usable_size(void* block) {
  if (!is_worker_process()) return POOLCHECK_REAL(malloc_usable_size)(block);
  return block != nullptr ? size_of_block(block) : 0;
}

}  // namespace poolcheck::scheduler
