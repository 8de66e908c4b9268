// Turning a callable and its arguments into one task.
#pragma once

#include <functional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/detail/frame.hpp"

namespace poolcheck::pool {

template <class F, class... Args>
inline constexpr bool kRunnable =
    std::is_invocable_v<F, std::stop_token, Args...> || std::is_invocable_v<F, Args...>;

template <class... Call>
concept Runnable = kRunnable<std::decay_t<Call>...>;

template <class F>
using ResultOf = typename std::conditional_t<kTakesToken<F>, std::invoke_result<F, std::stop_token>,
                                             std::invoke_result<F>>::type;

// Allocates nothing, and leaves a task with no arguments as it is.
template <class F, class... Args>
decltype(auto) bind(F&& task, Args&&... args) {
  if constexpr (sizeof...(Args) == 0) {
    return std::forward<F>(task);
  } else if constexpr (std::is_invocable_v<std::decay_t<F>, std::stop_token,
                                           std::decay_t<Args>...>) {
    return [task = std::forward<F>(task),
            ... args = std::forward<Args>(args)](std::stop_token stop) mutable -> decltype(auto) {
      return std::invoke(std::move(task), std::move(stop), std::move(args)...);
    };
  } else {
    return [task = std::forward<F>(task),
            ... args = std::forward<Args>(args)]() mutable -> decltype(auto) {
      return std::invoke(std::move(task), std::move(args)...);
    };
  }
}

}  // namespace poolcheck::pool
