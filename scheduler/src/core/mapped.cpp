#include "core/mapped.hpp"

#include <sys/mman.h>

#include <cstring>

#include "core/kernel.hpp"

namespace poolcheck::scheduler {

[[gnu::noinline]] void* reserve(std::size_t bytes, Sharing sharing, std::uintptr_t fixed_address) {
  const int flags = MAP_ANONYMOUS | MAP_NORESERVE |
                    (sharing == Sharing::own ? MAP_PRIVATE : MAP_SHARED) |
                    (fixed_address != 0 ? MAP_FIXED_NOREPLACE : 0);
  const long address = kernel(SYS_mmap, fixed_address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (address < 0) die("cannot reserve address space; is there a limit on virtual memory?");
  return reinterpret_cast<void*>(address);
}

[[gnu::noinline]] void wipe(void* begin, std::size_t bytes) {
  constexpr std::size_t kCheaperToRemap = 512 << 10;
  if (bytes < kCheaperToRemap) {
    std::memset(begin, 0, bytes);
    return;
  }
  const auto first = reinterpret_cast<std::uintptr_t>(begin);
  const std::uintptr_t pages_begin = align_up(first, kPageSize);
  const std::uintptr_t pages_end = (first + bytes) & ~(kPageSize - 1);
  std::memset(begin, 0, pages_begin - first);
  kernel(SYS_madvise, pages_begin, pages_end - pages_begin, MADV_DONTNEED);
  std::memset(reinterpret_cast<void*>(pages_end), 0, first + bytes - pages_end);
}

[[gnu::noinline]] void die(const char* reason) {
  constexpr int kInternalError = 70;
  for (const char* text : {"poolcheck scheduler: ", reason, "\n"}) {
    kernel(SYS_write, 2, text, std::strlen(text));
  }
  kernel(SYS_exit_group, kInternalError);
  __builtin_unreachable();
}

}  // namespace poolcheck::scheduler
