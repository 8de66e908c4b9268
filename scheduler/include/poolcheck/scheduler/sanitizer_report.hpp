// Reads the report that ThreadSanitizer hands to its hooks, for the engines that link it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "poolcheck/scheduler/trace.hpp"

#pragma GCC visibility push(default)
extern "C" {
int __tsan_get_report_data(void* report, const char** description, int* count, int* stacks,
                           int* accesses, int* locations, int* mutexes, int* threads,
                           int* unique_threads, void** sleep_trace, std::size_t trace_size);
int __tsan_get_report_mop(void* report, std::size_t index, int* thread, void** address, int* size,
                          int* write, int* atomic, void** trace, std::size_t trace_size);
}
#pragma GCC visibility pop

namespace poolcheck::scheduler {

struct SanitizerReport {
  Ending ending;  // data_race or use_after_free.
  // `thread` is ThreadSanitizer's own number: 0 for the main thread, then in order of creation.
  Access culprit;
  Access earlier;
};

inline Access read_sanitizer_access(void* report, std::size_t index) {
  Access access{};
  std::array<void*, std::tuple_size_v<decltype(access.stack.addresses)>> frames{};
  int thread = 0, size = 0, writes = 0, atomic = 0;
  void* address = nullptr;
  __tsan_get_report_mop(report, index, &thread, &address, &size, &writes, &atomic, frames.data(),
                        frames.size());
  access.kind = atomic != 0 ? (writes != 0 ? AccessKind::atomic_write : AccessKind::atomic_read)
                            : (writes != 0 ? AccessKind::write : AccessKind::read);
  access.thread = static_cast<ThreadId>(thread);
  access.size = static_cast<std::uint32_t>(size);
  access.address = reinterpret_cast<std::uintptr_t>(address);
  for (void* frame : frames) {
    if (frame == nullptr) break;
    access.stack.addresses[access.stack.depth++] = reinterpret_cast<std::uintptr_t>(frame);
  }
  return access;
}

// Nothing for its other reports, such as of lock order: those are of things that may never go
// wrong.
inline std::optional<SanitizerReport> read_sanitizer_report(void* report) {
  const char* description = "";
  int accesses = 0, unused = 0;
  void* sleep_frame = nullptr;
  __tsan_get_report_data(report, &description, &unused, &unused, &accesses, &unused, &unused,
                         &unused, &unused, &sleep_frame, 1);
  const std::string_view kind = description;
  const bool freed = kind.starts_with("heap-use-after-free");
  if (accesses < 2 || !(freed || kind.starts_with("data-race"))) return std::nullopt;
  SanitizerReport read{freed ? Ending::use_after_free : Ending::data_race,
                       read_sanitizer_access(report, 0), read_sanitizer_access(report, 1)};
  if (freed) read.earlier.kind = AccessKind::free;
  return read;
}

}  // namespace poolcheck::scheduler
