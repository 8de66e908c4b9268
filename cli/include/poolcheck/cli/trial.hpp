// What a generated probe includes. Not for adapters. Valid as C++17.
//
// A probe offers each expression that might make, feed or stop a pool. Those that compile are
// registered, and libpoolcheck_trial.a, which supplies main(), tries them out on real threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <type_traits>
#include <utility>

#include "poolcheck/adapter.hpp"

namespace poolcheck::trial {

// How a task is handed over. The first that a submit takes is used.
enum class Form : std::uint8_t { task, no_result, with_id, with_id_no_result, packaged, pointer };

enum class Returns : std::uint8_t {
  nothing,
  boolean,
  future,
  void_future,
  optional_future,
  other,
};

enum class Answer : std::uint8_t {
  accepted,
  refused,
  failed_future,  // At once, with an exception other than broken_promise.
  broken_future,
};

struct Offer {
  int candidate = 0;
  Form form = Form::task;
  Returns returns = Returns::nothing;
  void* (*make)(const Setup& setup) = nullptr;
  void (*destroy)(void* pool) = nullptr;
  Answer (*submit)(void* pool, int job) = nullptr;
  bool (*call)(void* pool, const Setup& setup) = nullptr;  // True, unless it returns false.
};

// Defined by the library.
bool add(const Offer& offer);
int run_job(int job);
void run_job_at(void* job);
void* job_pointer(int job);
Answer answer_for_current_exception();
void report_deferred_future();

// Stand-ins for poolcheck::Task, and for the lambdas that an adapter wraps it in.
struct Job {
  int operator()() const { return run_job(number); }
#if __cplusplus >= 202002L
  int operator()(const std::stop_token& /*token*/) const { return run_job(number); }
#endif
  int number;
};

template <class Result, class... Id>
struct WrappedJob {
  Result operator()(Id... /*id*/) const { return static_cast<Result>(run_job(number)); }
  int number;
};

template <class T, class = void>
inline constexpr bool kIsFuture = false;
template <class T>
inline constexpr bool kIsFuture<
    T, std::void_t<decltype(std::declval<T&>().get()), decltype(std::declval<T&>().valid()),
                   decltype(std::declval<T&>().wait_for(std::chrono::seconds()))>> = true;

template <class T>
inline constexpr bool kIsOptionalFuture = false;
template <class T>
inline constexpr bool kIsOptionalFuture<std::optional<T>> = detail::has_int_future<T>;

template <class Result>
constexpr Returns classify() {
  if (std::is_void_v<Result>) return Returns::nothing;
  if (std::is_same_v<Result, bool>) return Returns::boolean;
  if (kIsOptionalFuture<Result>) return Returns::optional_future;
  if constexpr (kIsFuture<Result>) {
    if (detail::has_int_future<Result>) return Returns::future;
    if (std::is_void_v<decltype(std::declval<Result&>().get())>) return Returns::void_future;
  }
  return Returns::other;
}

template <class Result>
Answer answer_for([[maybe_unused]] Result result) {
  if constexpr (std::is_same_v<Result, bool>) {
    if (!result) return Answer::refused;
  } else if constexpr (kIsOptionalFuture<Result>) {
    return result ? answer_for(std::move(*result)) : Answer::refused;
  } else if constexpr (kIsFuture<Result>) {
    if (!result.valid()) return Answer::refused;
    // Never destroyed, since some futures wait in their destructors.
    auto* future = new Result(std::move(result));
    if constexpr (std::is_same_v<decltype(future->wait_for(std::chrono::seconds())),
                                 std::future_status>) {
      if (future->wait_for(std::chrono::seconds()) == std::future_status::deferred)
        report_deferred_future();
    }
    try {
      if (detail::is_ready<Result>(future)) (void)future->get();
    } catch (...) {
      return answer_for_current_exception();
    }
  }
  return Answer::accepted;
}

template <class Pool, class Make>
bool offer_making(int candidate, [[maybe_unused]] Make make) {
  if constexpr (std::is_invocable_v<Make, Pool*, const Setup&>) {
    static const Make kMake = make;
    Offer offer{candidate};
    offer.make = [](const Setup& setup) -> void* {
      return kMake(static_cast<Pool*>(nullptr), setup);
    };
    offer.destroy = [](void* pool) { delete static_cast<Pool*>(pool); };
    return add(offer);
  }
  return false;
}

template <class Pool, class Call>
bool offer_call(int candidate, [[maybe_unused]] Call call) {
  if constexpr (std::is_invocable_v<Call, Pool&, const Setup&>) {
    static const Call kCall = call;
    using Result = std::invoke_result_t<Call, Pool&, const Setup&>;
    Offer offer{candidate, Form::task, classify<Result>()};
    offer.call = [](void* pool, const Setup& setup) {
      if constexpr (std::is_same_v<Result, bool>) return kCall(*static_cast<Pool*>(pool), setup);
      (void)kCall(*static_cast<Pool*>(pool), setup);
      return true;
    };
    return add(offer);
  }
  return false;
}

template <Form kForm>
auto job_in_form(int number) {
  if constexpr (kForm == Form::task) return Job{number};
  if constexpr (kForm == Form::no_result) return WrappedJob<void>{number};
  if constexpr (kForm == Form::with_id) return WrappedJob<int, std::size_t>{number};
  if constexpr (kForm == Form::with_id_no_result) return WrappedJob<void, std::size_t>{number};
  if constexpr (kForm == Form::packaged) return std::packaged_task<void()>(Job{number});
  if constexpr (kForm == Form::pointer) return job_pointer(number);
}

// Tries kForm, then the later ones. A template's body is instantiated for one form only, since an
// error in a body ends the whole compilation.
template <class Pool, Form kForm, class Submit>
bool offer_submit(int candidate, [[maybe_unused]] Submit submit) {
  using Argument = decltype(job_in_form<kForm>(0));
  if constexpr (std::is_invocable_v<Submit, Pool&, Argument>) {
    static const Submit kSubmit = submit;
    using Result = std::invoke_result_t<Submit, Pool&, Argument>;
    constexpr Returns kReturns = classify<Result>();
    Offer offer{candidate, kForm, kReturns};
    offer.submit = [](void* pool, int job) {
      if constexpr (kReturns == Returns::nothing || kReturns == Returns::other) {
        (void)kSubmit(*static_cast<Pool*>(pool), job_in_form<kForm>(job));
        return Answer::accepted;
      } else {
        return answer_for(kSubmit(*static_cast<Pool*>(pool), job_in_form<kForm>(job)));
      }
    };
    return add(offer);
  } else if constexpr (kForm < Form::packaged) {
    return offer_submit<Pool, static_cast<Form>(static_cast<int>(kForm) + 1)>(candidate, submit);
  }
  return false;
}

}  // namespace poolcheck::trial

// A lambda that cannot be called unless the expression compiles.
#define POOLCHECK_IF_VALID(PARAMETERS, ...) \
  [] PARAMETERS -> decltype(__VA_ARGS__) { return __VA_ARGS__; }
