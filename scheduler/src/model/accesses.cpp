// The entry points that -fsanitize=thread calls before plain accesses.
#include "core/interpose.hpp"
#include "core/plain_access.hpp"
#include "entry_names.hpp"

namespace poolcheck::scheduler {

namespace {

// `Size` is 0 for a range.
template <std::size_t Size, AccessKind Kind>
[[gnu::noinline, gnu::flatten]] void look_closer(void* address, std::size_t size, Site site,
                                                 void* hook) {
  if (!watches_plain_accesses()) return engine::skip_hook(site, hook);
  if (Size != 0 && try_plain_access(address, Size, Kind)) return;
  plain_access(address, size, Kind, site);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` brings its own.
#define POOLCHECK_HOOK(name, parameters, size, fixed_size, kind)                                \
  POOLCHECK_HOT_EXPORT void POOLCHECK_ENTRY(name) parameters {                                  \
    if (try_plain_access(address, size, AccessKind::kind, engine::Look::glance)) return;        \
    look_closer<fixed_size, AccessKind::kind>(address, size, POOLCHECK_SITE,                    \
                                              reinterpret_cast<void*>(&POOLCHECK_ENTRY(name))); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define POOLCHECK_ACCESS(name, size, kind) POOLCHECK_HOOK(name, (void* address), size, size, kind)

#define POOLCHECK_ACCESSES(prefix, size)           \
  POOLCHECK_ACCESS(prefix##read##size, size, read) \
  POOLCHECK_ACCESS(prefix##write##size, size, write)

POOLCHECK_ACCESSES(, 1)
POOLCHECK_ACCESSES(, 2)
POOLCHECK_ACCESSES(, 4)
POOLCHECK_ACCESSES(, 8)
POOLCHECK_ACCESSES(, 16)
POOLCHECK_ACCESSES(unaligned_, 2)
POOLCHECK_ACCESSES(unaligned_, 4)
POOLCHECK_ACCESSES(unaligned_, 8)
POOLCHECK_ACCESSES(unaligned_, 16)
POOLCHECK_ACCESS(vptr_read, sizeof(void*), read)

POOLCHECK_HOOK(read_range, (void* address, std::size_t size), size, 0, read)
POOLCHECK_HOOK(write_range, (void* address, std::size_t size), size, 0, write)

// A destructor first stores the table that the object already has, which races with nothing.
POOLCHECK_HOT_EXPORT void POOLCHECK_ENTRY(vptr_update)(void** address, void* table) {
  const bool is_done =
      *address == table
          ? watches_plain_accesses()
          : try_plain_access(address, sizeof table, AccessKind::write, engine::Look::glance);
  if (is_done) return;
  look_closer<sizeof table, AccessKind::write>(
      address, sizeof table, POOLCHECK_SITE,
      reinterpret_cast<void*>(&POOLCHECK_ENTRY(vptr_update)));
}

}  // namespace poolcheck::scheduler
