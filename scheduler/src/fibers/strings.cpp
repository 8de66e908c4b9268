// libc's string functions read and write the program's memory without instrumentation.
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "core/engine.hpp"
#include "core/interpose.hpp"
#include "core/modules.hpp"

namespace poolcheck::scheduler {
namespace {

// The runtimes' own calls are left out: their locks may be as invisible as their accesses.
[[gnu::noinline]] void check_bytes(const void* begin, std::size_t size, AccessKind kind,
                                   Site site) {
  if (current != nullptr && size != 0 && is_program_code(site)) {
    engine::check_access(*current, reinterpret_cast<std::uintptr_t>(begin), size, kind, site);
  }
}

std::size_t read_string(const char* text, std::size_t limit, Site site) {
  const std::size_t length = strnlen(text, limit);
  check_bytes(text, std::min(length + 1, limit), AccessKind::read, site);
  return length;
}

void copy_string(char* to, const char* from, Site site) {
  const std::size_t size = read_string(from, PTRDIFF_MAX, site) + 1;
  check_bytes(to, size, AccessKind::write, site);
  std::memmove(to, from, size);
}

int compare_strings(const char* first, const char* second, std::size_t limit, Site site) {
  std::size_t same = 0;
  while (same < limit && first[same] == second[same] && first[same] != 0) ++same;
  for (const char* text : {first, second})
    check_bytes(text, std::min(same + 1, limit), AccessKind::read, site);
  return same == limit
             ? 0
             : static_cast<unsigned char>(first[same]) - static_cast<unsigned char>(second[same]);
}

int format_string(char* to, std::size_t size, const char* format, va_list arguments, Site site) {
  const int length = std::vsnprintf(to, size, format, arguments);
  if (length >= 0)
    check_bytes(to, std::min(size, length + std::size_t{1}), AccessKind::write, site);
  return length;
}

}  // namespace

POOLCHECK_EXPORT std::size_t strlen(const char* text) {
  return read_string(text, PTRDIFF_MAX, POOLCHECK_SITE);
}

POOLCHECK_EXPORT char* strcpy(char* to, const char* from) {
  copy_string(to, from, POOLCHECK_SITE);
  return to;
}

POOLCHECK_EXPORT char* strcat(char* to, const char* from) {
  copy_string(to + read_string(to, PTRDIFF_MAX, POOLCHECK_SITE), from, POOLCHECK_SITE);
  return to;
}

POOLCHECK_EXPORT char* strncpy(char* to, const char* from, std::size_t size) {
  read_string(from, size, POOLCHECK_SITE);
  check_bytes(to, size, AccessKind::write, POOLCHECK_SITE);
  return POOLCHECK_REAL(strncpy)(to, from, size);
}

POOLCHECK_EXPORT int strcmp(const char* first, const char* second) {
  return compare_strings(first, second, PTRDIFF_MAX, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int strncmp(const char* first, const char* second, std::size_t size) {
  return compare_strings(first, second, size, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int memcmp(const void* first, const void* second, std::size_t size) {
  for (const void* bytes : {first, second})
    check_bytes(bytes, size, AccessKind::read, POOLCHECK_SITE);
  return POOLCHECK_REAL(memcmp)(first, second, size);
}

POOLCHECK_EXPORT int snprintf(char* to, std::size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = format_string(to, size, format, arguments, POOLCHECK_SITE);
  va_end(arguments);
  return length;
}

}  // namespace poolcheck::scheduler
