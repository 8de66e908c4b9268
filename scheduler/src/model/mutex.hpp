#pragma once

#include <pthread.h>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Each returns an error number, as its pthread namesake does.
int lock_mutex(Thread& self, pthread_mutex_t& mutex, Time deadline, Site site);

// The halves of a condition wait. Neither is a step of its own.
bool is_free(const pthread_mutex_t& mutex);
int release_mutex(Thread& self, Object& object, pthread_mutex_t& mutex);
void take_mutex(Thread& self, Object& object, pthread_mutex_t& mutex);

}  // namespace poolcheck::scheduler
