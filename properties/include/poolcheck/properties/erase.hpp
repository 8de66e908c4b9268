// Finds an adapter's members and fills a PoolTable with them. Valid as C++17.
#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "poolcheck/properties/pool_table.hpp"

namespace poolcheck::detail {

// Defines has_NAME<T>: whether the expression compiles for an lvalue `it` of type T.
#define POOLCHECK_DETECT(NAME, ...)                        \
  template <class T>                                       \
  auto probe_##NAME(T& it)->decltype((void)(__VA_ARGS__)); \
  template <class T, class = void>                         \
  inline constexpr bool has_##NAME = false;                \
  template <class T>                                       \
  inline constexpr bool has_##NAME<T, decltype(probe_##NAME(std::declval<T&>()))> = true

POOLCHECK_DETECT(contract, it.contract);
POOLCHECK_DETECT(submit, it.submit(Task()));
POOLCHECK_DETECT(submit_for, it.submit_for(Task(), std::chrono::milliseconds()));
#if __cplusplus >= 202002L
POOLCHECK_DETECT(submit_stoppable, it.submit(Task(), std::stop_token()));
#endif
POOLCHECK_DETECT(drain, it.drain());
POOLCHECK_DETECT(cancel, it.cancel());
POOLCHECK_DETECT(shutdown, it.shutdown());
POOLCHECK_DETECT(close, it.close());
POOLCHECK_DETECT(wait_idle, it.wait_idle());
POOLCHECK_DETECT(wait_idle_for, it.wait_idle_for(std::chrono::milliseconds()));
POOLCHECK_DETECT(purge, it.purge());
POOLCHECK_DETECT(pause, it.pause());
POOLCHECK_DETECT(resume, it.resume());
POOLCHECK_DETECT(resize, it.resize(std::size_t{1}));
POOLCHECK_DETECT(stats, it.stats());
POOLCHECK_DETECT(is_refusal, it.is_refusal(std::exception_ptr()));
POOLCHECK_DETECT(int_future, (void)static_cast<int>(it.get()), (void)it.valid(),
                 it.wait_for(std::chrono::seconds()));
POOLCHECK_DETECT(submitted, +it.submitted);
POOLCHECK_DETECT(completed, +it.completed);
POOLCHECK_DETECT(failed, +it.failed);
POOLCHECK_DETECT(cancelled, +it.cancelled);
POOLCHECK_DETECT(refused, +it.refused);
POOLCHECK_DETECT(dropped, +it.dropped);
POOLCHECK_DETECT(queued, +it.queued);
POOLCHECK_DETECT(active, +it.active);
#undef POOLCHECK_DETECT

template <class Counters>
Stats to_stats([[maybe_unused]] const Counters& counters) {
  Stats stats;
#define POOLCHECK_COUNTER(NAME) \
  if constexpr (has_##NAME<Counters>) stats.NAME = static_cast<long long>(counters.NAME)
  POOLCHECK_COUNTER(submitted);
  POOLCHECK_COUNTER(completed);
  POOLCHECK_COUNTER(failed);
  POOLCHECK_COUNTER(cancelled);
  POOLCHECK_COUNTER(refused);
  POOLCHECK_COUNTER(dropped);
  POOLCHECK_COUNTER(queued);
  POOLCHECK_COUNTER(active);
#undef POOLCHECK_COUNTER
  return stats;
}

template <class Future>
bool is_ready(void* future) {
  const auto status = static_cast<Future*>(future)->wait_for(std::chrono::seconds(0));
  using Status = std::remove_const_t<decltype(status)>;
  if constexpr (std::is_same_v<Status, bool>) {
    return status;
  } else {
    return status == Status::ready;
  }
}

struct PlainSubmit {
  template <class Adapter>
  static auto call(Adapter& pool, const SubmitTable::Arguments& arguments) {
    return pool.submit(Task(arguments.task));
  }
};

struct TimedSubmit {
  template <class Adapter>
  static auto call(Adapter& pool, const SubmitTable::Arguments& arguments) {
    return pool.submit_for(Task(arguments.task), arguments.timeout);
  }
};

#if __cplusplus >= 202002L
struct StoppableSubmit {
  template <class Adapter>
  static auto call(Adapter& pool, const SubmitTable::Arguments& arguments) {
    return pool.submit(Task(arguments.task),
                       static_cast<std::stop_source*>(arguments.stop_source)->get_token());
  }
};
#endif

template <class Adapter, class Way>
constexpr SubmitTable erase_submit() {
  using Arguments = SubmitTable::Arguments;
  using Result = decltype(Way::call(std::declval<Adapter&>(), std::declval<Arguments>()));
  SubmitTable table;
  if constexpr (std::is_void_v<Result>) {
    table.submit = [](void* pool, const Arguments& arguments) {
      Way::call(*static_cast<Adapter*>(pool), arguments);
      return true;
    };
  } else if constexpr (std::is_same_v<Result, bool>) {
    table.submit = [](void* pool, const Arguments& arguments) {
      return Way::call(*static_cast<Adapter*>(pool), arguments);
    };
  } else if constexpr (has_int_future<Result>) {
    table.submit = [](void* pool, const Arguments& arguments) {
      auto* future =
          ::new (arguments.future) Result(Way::call(*static_cast<Adapter*>(pool), arguments));
      if (future->valid()) return true;
      future->~Result();
      return false;
    };
    table.future_size = sizeof(Result);
    table.future_alignment = alignof(Result);
    table.is_ready = is_ready<Result>;
    table.get = [](void* future) { return static_cast<int>(static_cast<Result*>(future)->get()); };
    table.destroy = [](void* future) { static_cast<Result*>(future)->~Result(); };
  } else {
    static_assert(has_int_future<Result>,
                  "poolcheck: the adapter's submit must return void, bool or a future of int");
  }
  return table;
}

template <class Adapter>
constexpr PoolTable erase(const char* name) {
  constexpr bool kConstructible = std::is_constructible_v<Adapter, const Setup&>;
  static_assert(kConstructible,
                "poolcheck: the adapter needs a constructor from const poolcheck::Setup&");
  static_assert(has_submit<Adapter>,
                "poolcheck: the adapter needs a public member submit(poolcheck::Task)");
  static_assert(has_pause<Adapter> == has_resume<Adapter>,
                "poolcheck: the adapter needs both pause() and resume(), or neither");

  PoolTable table;
  table.name = name;
  if constexpr (has_contract<Adapter>) table.contract = Adapter::contract;
  // On the heap, so that a worker that outlives the pool touches freed memory.
  if constexpr (kConstructible) {
    table.construct = [](const Setup& setup) -> void* { return new Adapter(setup); };
  }
  table.destroy = [](void* pool) { delete static_cast<Adapter*>(pool); };

  if constexpr (has_submit<Adapter>) table.submit = erase_submit<Adapter, PlainSubmit>();
  if constexpr (has_submit_for<Adapter>) table.submit_for = erase_submit<Adapter, TimedSubmit>();
#if __cplusplus >= 202002L
  if constexpr (has_submit_stoppable<Adapter>) {
    table.submit_stoppable = erase_submit<Adapter, StoppableSubmit>();
    table.new_stop_source = []() -> void* { return new std::stop_source; };
    table.request_stop = [](void* source) {
      static_cast<std::stop_source*>(source)->request_stop();
    };
    table.delete_stop_source = [](void* source) { delete static_cast<std::stop_source*>(source); };
  }
#endif

#define POOLCHECK_MEMBER(NAME)       \
  if constexpr (has_##NAME<Adapter>) \
  table.NAME = [](void* pool) { (void)static_cast<Adapter*>(pool)->NAME(); }
  POOLCHECK_MEMBER(drain);
  POOLCHECK_MEMBER(cancel);
  POOLCHECK_MEMBER(shutdown);
  POOLCHECK_MEMBER(close);
  POOLCHECK_MEMBER(wait_idle);
  POOLCHECK_MEMBER(purge);
  POOLCHECK_MEMBER(pause);
  POOLCHECK_MEMBER(resume);
#undef POOLCHECK_MEMBER

  if constexpr (has_wait_idle_for<Adapter>) {
    table.wait_idle_for = [](void* pool, std::chrono::milliseconds timeout) -> bool {
      return static_cast<Adapter*>(pool)->wait_idle_for(timeout);
    };
  }
  if constexpr (has_resize<Adapter>) {
    table.resize = [](void* pool, std::size_t workers) {
      (void)static_cast<Adapter*>(pool)->resize(workers);
    };
  }
  if constexpr (has_stats<Adapter>) {
    table.stats = [](void* pool) { return to_stats(static_cast<Adapter*>(pool)->stats()); };
  }
  if constexpr (has_is_refusal<Adapter>) {
    table.is_refusal = [](const std::exception_ptr& error) -> bool {
      return Adapter::is_refusal(error);
    };
  }
  return table;
}

}  // namespace poolcheck::detail
