#include "fibers/libraries.hpp"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <string_view>

#include "core/debugger.hpp"
#include "core/interpose.hpp"
#include "core/mapped.hpp"
#include "fibers/fibers.hpp"

namespace poolcheck::scheduler {
namespace {

struct Library {
  std::array<char, PATH_MAX> name;
  int flags;
  bool tried;
  void* handle;
};
constinit ReservedVector<Library, 256> libraries;

// Null if the loader is to be asked after all: for its error, or to search the caller's own path.
void* preloaded(std::string_view name, int flags) {
  for (const Library& library : libraries) {
    if (name == library.name.data()) return library.handle;
  }
  if (libraries.full() || name.size() >= PATH_MAX) return nullptr;
  Library& library = libraries.grow();
  name.copy(library.name.data(), name.size());
  library.flags = flags;
  prepare_and_retry();
}

}  // namespace

void load_requested_libraries() {
  for (Library& library : libraries) {
    if (std::exchange(library.tried, true)) continue;
    library.handle = POOLCHECK_REAL(dlopen)(library.name.data(), library.flags);
  }
}

POOLCHECK_EXPORT void* dlopen(const char* name, int flags) {
  if (current != nullptr && run.past_checkpoint && !is_debugging && name != nullptr &&
      (flags & RTLD_NOLOAD) == 0) {
    if (void* handle = preloaded(name, flags)) return handle;
  }
  return POOLCHECK_REAL(dlopen)(name, flags);  // A tail call, so the loader sees the true caller.
}

POOLCHECK_EXPORT int dlclose(void* handle) {
  return current != nullptr ? 0 : POOLCHECK_REAL(dlclose)(handle);
}

}  // namespace poolcheck::scheduler
