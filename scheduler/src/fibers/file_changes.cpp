#include "fibers/file_changes.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <string_view>

#include "core/state.hpp"
#include "fibers/resources.hpp"

namespace poolcheck::scheduler {
namespace {

// The workers of one search have one parent, so they lock its folder under /proc.
long shared_lock = -1;

long open_shared_lock() {
  std::array<char, 32> path{"/proc/"};
  std::to_chars(path.begin() + std::string_view(path.data()).size(), &path.back(),
                kernel(SYS_getppid));
  return open_out_of_the_way(path.data());
}

bool opens_to_write(long path, long flags) {
  return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) != 0 && path != 0 &&
         std::string_view(reinterpret_cast<const char*>(path)) != "/dev/null";
}

}  // namespace

bool changes_files(long number, const SyscallArguments& arguments) {
  switch (number) {
    case SYS_open: return opens_to_write(arguments[0], arguments[1]);
    case SYS_openat: return opens_to_write(arguments[1], arguments[2]);
    case SYS_creat:
    case SYS_truncate:
    case SYS_mkdir:
    case SYS_mkdirat:
    case SYS_rmdir:
    case SYS_unlink:
    case SYS_unlinkat:
    case SYS_rename:
    case SYS_renameat:
    case SYS_renameat2:
    case SYS_link:
    case SYS_linkat:
    case SYS_symlink:
    case SYS_symlinkat: return true;
    default: return false;
  }
}

void begin_changing_files() {
  checkpoint();
  if (std::exchange(run.outcome.changed_files, true)) return;
  if (shared_lock < 0) shared_lock = open_shared_lock();
  while (kernel(SYS_flock, shared_lock, LOCK_EX) == -EINTR) {
  }
}

void end_changing_files() {
  if (run.outcome.changed_files) kernel(SYS_flock, shared_lock, LOCK_UN);
}

}  // namespace poolcheck::scheduler
