#pragma once

// This engine stands in front of ThreadSanitizer: the program is linked with --wrap for each name.
#define POOLCHECK_ENTRY(name) __wrap___tsan_##name
#define POOLCHECK_GUARD(name) __wrap___cxa_guard_##name
