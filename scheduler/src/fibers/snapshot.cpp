#include "fibers/snapshot.hpp"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/kernel.hpp"
#include "core/mapped.hpp"

namespace poolcheck::scheduler {
namespace {

// Protection covers whole pages, but only [begin, end) is saved.
struct Segment {
  std::uintptr_t begin;
  std::uintptr_t end;
  std::size_t first_flag;  // In `is_saved`.
};

struct alignas(64) SavedPage {
  std::array<std::byte, kPageSize> bytes;
  std::uintptr_t begin;
  std::size_t size;
  std::size_t flag;
};

std::uintptr_t page_of(std::uintptr_t address) { return address & ~(kPageSize - 1); }

constexpr std::size_t kMostPages = std::size_t{1} << 24;
constinit ReservedVector<Segment, 4096> segments;
constinit ReservedVector<bool, kMostPages> is_saved;
constinit ReservedVector<SavedPage, kMostPages> saved_pages;
std::uint64_t restorations = 0;

void protect(std::uintptr_t begin, std::uintptr_t end, int protection) {
  if (kernel(SYS_mprotect, page_of(begin), end - page_of(begin), protection) != 0)
    die("cannot protect memory");
}

int add_module_data(dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
  const std::span headers(module->dlpi_phdr, module->dlpi_phnum);
  std::uintptr_t read_only_end = 0;
  for (const auto& header : headers) {
    if (header.p_type != PT_GNU_RELRO) continue;
    read_only_end = page_of(module->dlpi_addr + header.p_vaddr + header.p_memsz);
  }
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD || (header.p_flags & PF_W) == 0) continue;
    const std::uintptr_t start = module->dlpi_addr + header.p_vaddr;
    const std::uintptr_t begin = std::max(start, read_only_end);
    const std::uintptr_t end = start + header.p_memsz;
    const auto ours = reinterpret_cast<std::uintptr_t>(&segments);
    if (begin < end && (ours < begin || ours >= end)) add_to_snapshot(begin, end - begin);
  }
  return 0;
}

}  // namespace

void add_modules_to_snapshot() { dl_iterate_phdr(add_module_data, nullptr); }

void add_to_snapshot(std::uintptr_t begin, std::size_t size) {
  const std::size_t first_flag = is_saved.size();
  is_saved.resize(first_flag + size / kPageSize + 2);
  std::fill(is_saved.begin() + first_flag, is_saved.end(), false);
  segments.push_back({begin, begin + size, first_flag});
  protect(begin, begin + size, PROT_READ);
}

bool allow_writes(std::uintptr_t begin, std::size_t size) {
  const std::uintptr_t end = begin + std::min(size, UINTPTR_MAX - begin);
  bool any = false;
  for (const Segment& segment : segments) {
    for (std::uintptr_t page = page_of(std::max(segment.begin, begin));
         page < std::min(segment.end, end); page += kPageSize) {
      const std::size_t flag = segment.first_flag + (page - page_of(segment.begin)) / kPageSize;
      if (std::exchange(is_saved[flag], true)) continue;
      SavedPage& saved = saved_pages.grow();
      saved.begin = std::max(page, segment.begin);
      saved.size = std::min(page + kPageSize, segment.end) - saved.begin;
      saved.flag = flag;
      std::memcpy(saved.bytes.data(), reinterpret_cast<void*>(saved.begin), saved.size);
      protect(page, page + kPageSize, PROT_READ | PROT_WRITE);
      any = true;
    }
  }
  return any;
}

void restore_snapshot() {
  // Through a pointer: the compiler's inline `rep movsq` is slower than libc's copy.
  static void* (*volatile const copy)(void*, const void*, std::size_t) = std::memcpy;
  for (const SavedPage& saved : saved_pages) {
    copy(reinterpret_cast<void*>(saved.begin), saved.bytes.data(), saved.size);
  }
  // Many pages are written by one schedule only, the first above all, so they are learnt anew.
  constexpr std::uint64_t kRelearningPeriod = 1 << 14;
  if (++restorations % kRelearningPeriod != 64) return;
  for (const SavedPage& saved : saved_pages) {
    protect(saved.begin, saved.begin + saved.size, PROT_READ);
    is_saved[saved.flag] = false;
  }
  saved_pages.clear();
}

void drop_snapshot() {
  for (const Segment& segment : segments)
    protect(segment.begin, segment.end, PROT_READ | PROT_WRITE);
  segments.clear();
  is_saved.clear();
  saved_pages.clear();
}

}  // namespace poolcheck::scheduler
