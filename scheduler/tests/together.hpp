#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>

namespace poolcheck::scheduler::test {

struct Job {
  void* (*run)(void*);
  void* body;
};

[[gnu::noinline]] inline void run_together(const Job* jobs, std::size_t count) {
  std::array<pthread_t, 8> handles{};
  for (std::size_t i = 0; i < count; ++i)
    pthread_create(&handles[i], nullptr, jobs[i].run, jobs[i].body);
  for (std::size_t i = 0; i < count; ++i) pthread_join(handles[i], nullptr);
}

// Runs each body on a thread of its own, and joins them. It compiles far faster than std::thread.
template <class... Bodies>
void together(Bodies... bodies) {
  const std::array<Job, sizeof...(Bodies)> jobs = {Job{[](void* body) -> void* {
                                                         (*static_cast<Bodies*>(body))();
                                                         return nullptr;
                                                       },
                                                       &bodies}...};
  run_together(jobs.data(), jobs.size());
}

}  // namespace poolcheck::scheduler::test

using poolcheck::scheduler::test::together;
