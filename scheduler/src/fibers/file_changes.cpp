#include "fibers/file_changes.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <string_view>

#include "core/state.hpp"
#include "fibers/resources.hpp"

namespace poolcheck::scheduler {
namespace {

long program_file = -1;  // What the workers lock.

bool opens_to_write(long path, long flags) {
  return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) != 0 && path != 0 &&
         std::string_view(reinterpret_cast<const char*>(path)) != "/dev/null";
}

}  // namespace

bool changes_files(long number, const SyscallArguments& arguments) {
  switch (number) {
    case SYS_open: return opens_to_write(arguments[0], arguments[1]);
    case SYS_openat: return opens_to_write(arguments[1], arguments[2]);
    case SYS_creat: case SYS_truncate: case SYS_mkdir: case SYS_mkdirat: case SYS_rmdir:
    case SYS_unlink: case SYS_unlinkat: case SYS_rename: case SYS_renameat: case SYS_renameat2:
    case SYS_link: case SYS_linkat: case SYS_symlink: case SYS_symlinkat: return true;
    default: return false;
  }
}

void begin_changing_files() {
  checkpoint();
  if (std::exchange(run.outcome.changed_files, true)) return;
  if (program_file < 0) program_file = open_out_of_the_way("/proc/self/exe");
  while (kernel(SYS_flock, program_file, LOCK_EX) == -EINTR) {
  }
}

void end_changing_files() {
  if (run.outcome.changed_files) kernel(SYS_flock, program_file, LOCK_UN);
}

}  // namespace poolcheck::scheduler
