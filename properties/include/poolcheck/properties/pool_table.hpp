// An adapter without its type, for the precompiled driver. Valid as C++17.
#pragma once

#include <chrono>
#include <cstddef>
#include <exception>

#include "poolcheck/contract.hpp"
#include "poolcheck/task.hpp"

namespace poolcheck::detail {

// One way to submit, and what to do with the future that it returns.
struct SubmitTable {
  struct Arguments {
    TaskHandle task;
    void* future;  // Storage of `future_size` bytes, filled only if the result is true.
    std::chrono::milliseconds timeout;
    void* stop_source;
  };
  // False, or a throw: refused. Null if the adapter cannot submit this way.
  bool (*submit)(void* pool, const Arguments& arguments) = nullptr;

  std::size_t future_size = 0;  // 0 if there is no future; the rest is then null.
  std::size_t future_alignment = 0;
  bool (*is_ready)(void* future) = nullptr;
  int (*get)(void* future) = nullptr;
  void (*destroy)(void* future) = nullptr;
};

// A member that the adapter lacks is null.
struct PoolTable {
  const char* name = nullptr;
  Contract contract;

  void* (*construct)(const Setup& setup) = nullptr;
  void (*destroy)(void* pool) = nullptr;

  SubmitTable submit, submit_for, submit_stoppable;
  void* (*new_stop_source)() = nullptr;
  void (*request_stop)(void* source) = nullptr;
  void (*delete_stop_source)(void* source) = nullptr;

  void (*drain)(void* pool) = nullptr;
  void (*cancel)(void* pool) = nullptr;
  void (*shutdown)(void* pool) = nullptr;
  void (*close)(void* pool) = nullptr;
  void (*wait_idle)(void* pool) = nullptr;
  bool (*wait_idle_for)(void* pool, std::chrono::milliseconds timeout) = nullptr;
  void (*purge)(void* pool) = nullptr;
  void (*pause)(void* pool) = nullptr;
  void (*resume)(void* pool) = nullptr;
  void (*resize)(void* pool, std::size_t workers) = nullptr;
  Stats (*stats)(void* pool) = nullptr;
  bool (*is_refusal)(const std::exception_ptr& error) = nullptr;
};

// Defined by the driver, which keeps a copy. Called by static constructors.
__attribute__((visibility("default"))) bool register_pool(const PoolTable& table);

}  // namespace poolcheck::detail
