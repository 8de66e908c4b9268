// The parts of ThreadSanitizer's interface that g++ and clang both export but do not both declare.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <cstdint>
#include <ctime>

#define POOLCHECK_INTERPOSE extern "C" __attribute__((visibility("default")))

#pragma GCC visibility push(default)
extern "C" {
void __tsan_acquire(void* key);
void __tsan_release(void* key);
void __tsan_read8(void* word);
void __tsan_write8(void* word);
void AnnotateIgnoreWritesBegin(const char* file, int line);
void AnnotateIgnoreWritesEnd(const char* file, int line);

int __tsan_get_report_thread(void* report, std::size_t index, int* thread, std::uint64_t* system_id,
                             int* running, const char** name, int* parent, void** trace,
                             std::size_t trace_size);

int __interceptor_pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
int __interceptor_pthread_mutex_lock(pthread_mutex_t*);
}
#pragma GCC visibility pop
