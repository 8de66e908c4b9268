#include "small_pool.hpp"

#ifndef BUGS
#define BUGS 0
#endif

POOLCHECK_NAMED_POOL("small", SmallPool<BUGS>);
