#pragma once

#include <cerrno>

namespace poolcheck::scheduler {

// Turns an error number, or 0, into what a call that reports through errno returns.
inline int through_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

}  // namespace poolcheck::scheduler
