#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <cstddef>
#include <fstream>
#include <string>

namespace poolcheck::stress {

// Zero if the process has gone.
inline std::size_t resident_bytes(pid_t process) {
  std::size_t mapped_pages = 0, resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(getpagesize());
}

}  // namespace poolcheck::stress
