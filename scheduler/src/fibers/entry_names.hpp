#pragma once

// This engine takes ThreadSanitizer's place.
#define POOLCHECK_ENTRY(name) __tsan_##name
#define POOLCHECK_GUARD(name) __cxa_guard_##name
