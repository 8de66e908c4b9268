#include "fibers/resources.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "core/last_words.hpp"
#include "core/mapped.hpp"
#include "core/state.hpp"
#include "fibers/snapshot.hpp"

namespace poolcheck::scheduler {
namespace {

struct Position {
  long descriptor;
  long offset;
};

struct Mapping {
  long address;
  long size;
};

struct Resources {
  ReservedVector<long, 1 << 20> opened;     // By this schedule, and still open.
  ReservedVector<Position, 1 << 20> moved;  // Older descriptors, as this schedule found them.
  ReservedVector<Mapping, 1 << 20> mapped;
  long directory = -1;  // The working one at the checkpoint, once a schedule has left it.
  bool output_is_shown = true;
  bool has_opened_files = false;
};
constinit Resources resources;

bool is_from_checkpoint(long descriptor) {
  return run.past_checkpoint &&
         std::ranges::find(resources.opened, descriptor) == resources.opened.end();
}

long note_opened(long descriptor) {
  if (descriptor < 0) return descriptor;
  resources.has_opened_files = true;
  if (run.past_checkpoint) resources.opened.push_back(descriptor);
  return descriptor;
}

long close_descriptor(long descriptor) {
  if (is_from_checkpoint(descriptor)) return 0;  // The next schedule needs it.
  auto* entry = std::ranges::find(resources.opened, descriptor);
  if (entry != resources.opened.end()) {
    *entry = resources.opened.back();
    resources.opened.pop_back();
  }
  return kernel(SYS_close, descriptor);
}

void remember_position(long descriptor) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO ||
      !is_from_checkpoint(descriptor) ||
      std::ranges::find(resources.moved, descriptor, &Position::descriptor) !=
          resources.moved.end()) {
    return;
  }
  resources.moved.push_back({descriptor, kernel(SYS_lseek, descriptor, 0, SEEK_CUR)});
}

bool would_block(long descriptor, short event) {
  pollfd request{static_cast<int>(descriptor), event, 0};
  return kernel(SYS_poll, &request, 1, 0) == 0 &&
         (kernel(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK) == 0;
}

std::optional<long> transfer(long number, const SyscallArguments& arguments) {
  const auto descriptor = static_cast<int>(arguments[0]);
  const bool reads = number == SYS_read || number == SYS_readv;
  const iovec single{reinterpret_cast<void*>(arguments[1]), static_cast<std::size_t>(arguments[2])};
  const auto buffers = number == SYS_read || number == SYS_write
                           ? std::span(&single, 1)
                           : std::span(static_cast<const iovec*>(single.iov_base), single.iov_len);
  long total = 0;
  for (const iovec& buffer : buffers) {
    total += static_cast<long>(buffer.iov_len);
    // A protected page in mid-buffer would only cut the read short.
    if (reads) allow_writes(reinterpret_cast<std::uintptr_t>(buffer.iov_base), buffer.iov_len);
  }
  if (!reads && (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)) {
    for (const iovec& buffer : buffers) {
      note_printed(descriptor == STDERR_FILENO,
                   {static_cast<const char*>(buffer.iov_base), buffer.iov_len});
    }
    return resources.output_is_shown ? kernel_call(number, arguments) : total;
  }
  if (would_block(descriptor, reads ? POLLIN : POLLOUT)) return std::nullopt;
  remember_position(descriptor);
  return kernel_call(number, arguments);
}

}  // namespace

long open_out_of_the_way(const char* path) {
  constexpr int kAboveThePrograms = 910;
  const long opened = kernel(SYS_open, path, O_RDONLY | O_CLOEXEC);
  const long moved = kernel(SYS_fcntl, opened, F_DUPFD_CLOEXEC, kAboveThePrograms);
  kernel(SYS_close, opened);
  return moved;
}

long pass_to_kernel(long number, const SyscallArguments& arguments) {
  const long result = kernel_call(number, arguments);
  if (result != -EFAULT) return result;
  for (const long argument : arguments) allow_writes(argument, 16 * kPageSize);
  return kernel_call(number, arguments);
}

std::optional<long> descriptor_call(long number, const SyscallArguments& arguments) {
  const auto descriptor = static_cast<int>(arguments[0]);
  switch (number) {
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev: return transfer(number, arguments);
    case SYS_pread64:
      allow_writes(arguments[1], arguments[2]);
      return kernel_call(number, arguments);
    case SYS_lseek:
    case SYS_getdents64: remember_position(descriptor); return pass_to_kernel(number, arguments);
    case SYS_open:
    case SYS_openat:
    case SYS_creat:
    case SYS_dup:
    case SYS_memfd_create:
    case SYS_eventfd2:
    case SYS_epoll_create:
    case SYS_epoll_create1:
    case SYS_timerfd_create: return note_opened(kernel_call(number, arguments));
    case SYS_pipe:
    case SYS_pipe2: {
      const long result = pass_to_kernel(number, arguments);
      if (result != 0) return result;
      for (const int end : std::span(reinterpret_cast<int*>(arguments[0]), 2)) note_opened(end);
      return 0;
    }
    case SYS_dup2:
    case SYS_dup3:
      if (is_from_checkpoint(static_cast<int>(arguments[1]))) return std::nullopt;
      return kernel_call(number, arguments);
    case SYS_fcntl: {
      const auto command = static_cast<int>(arguments[1]);
      if (command == F_SETLKW || command == F_OFD_SETLKW) return std::nullopt;
      const long result = pass_to_kernel(number, arguments);
      return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? note_opened(result) : result;
    }
    case SYS_chdir:
    case SYS_fchdir:
      if (run.past_checkpoint && resources.directory < 0)
        resources.directory = open_out_of_the_way(".");
      return kernel_call(number, arguments);
    case SYS_close: return close_descriptor(descriptor);
    default: return std::nullopt;
  }
}

long map_for_program(const SyscallArguments& arguments) {
  const long address = kernel_call(SYS_mmap, arguments);
  if (address > 0 && run.past_checkpoint && (arguments[3] & MAP_FIXED) == 0) {
    resources.mapped.push_back({address, arguments[1]});
  }
  return address;
}

bool has_visible_output() { return resources.output_is_shown || resources.has_opened_files; }

void rewind_resources(bool show_output) {
  for (const long descriptor : resources.opened) kernel(SYS_close, descriptor);
  for (const auto [descriptor, offset] : resources.moved)
    kernel(SYS_lseek, descriptor, offset, SEEK_SET);
  for (const auto [address, size] : resources.mapped) kernel(SYS_munmap, address, size);
  if (resources.directory >= 0) kernel(SYS_fchdir, resources.directory);
  resources.opened.clear();
  resources.moved.clear();
  resources.mapped.clear();
  resources.output_is_shown = show_output;
}

}  // namespace poolcheck::scheduler
