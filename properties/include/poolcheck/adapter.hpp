// Everything that an adapter needs. Valid as C++17.
//
//   struct Adapter {
//     static constexpr poolcheck::Contract contract{};
//     explicit Adapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
//     auto submit(poolcheck::Task task) { return pool.enqueue(std::move(task)); }
//     ThreadPool pool;
//   };
//   POOLCHECK_POOL(Adapter);
//
// submit returns void, bool (false: refused) or a future of int (not valid(): refused). A throw
// from it means refused. These members are optional, and exercised when present:
//
//   drain(), cancel()       Close the pool and return once it has stopped: run the backlog, or
//                           drop it.
//   shutdown()              The same, for a pool that may do either.
//   close()                 Stop accepting, without waiting.
//   wait_idle(), bool wait_idle_for(std::chrono::milliseconds)
//   purge(), pause(), resume(), resize(std::size_t)
//   submit_for(Task, std::chrono::milliseconds)
//   submit(Task, std::stop_token)
//   stats()                 See poolcheck::Stats.
//   static bool is_refusal(std::exception_ptr)    For a pool that refuses through the future.
#pragma once

#include "poolcheck/contract.hpp"
#include "poolcheck/properties/erase.hpp"
#include "poolcheck/task.hpp"

// Registers an adapter, at namespace scope. A program may register several. Each is a variant,
// named after its type, and is checked against its own contract.
#define POOLCHECK_POOL(...) POOLCHECK_NAMED_POOL(#__VA_ARGS__, __VA_ARGS__)

#define POOLCHECK_NAMED_POOL(NAME, ...)                                             \
  [[maybe_unused]] static const bool POOLCHECK_JOIN(poolcheck_pool_, __COUNTER__) = \
      ::poolcheck::detail::register_pool(::poolcheck::detail::erase<__VA_ARGS__>(NAME))

#define POOLCHECK_JOIN(A, B) POOLCHECK_JOIN_EXPANDED(A, B)
#define POOLCHECK_JOIN_EXPANDED(A, B) A##B
