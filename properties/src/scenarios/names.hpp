// The names that replay files and reports use, in the order of their enumerations.
#pragma once

#include <array>
#include <string_view>

#include "poolcheck/properties/history.hpp"

namespace poolcheck::properties {

inline constexpr auto kActionNames = std::to_array<std::string_view>(
    {"submit",      "submit_for", "submit_stoppable", "request_stop",  "get",
     "await_start", "await_end",  "wait_idle",        "wait_idle_for", "close",
     "drain",       "cancel",     "shutdown",         "purge",         "pause",
     "resume",      "resize",     "settle",           "join",          "rest",
     "destroy"});
static_assert(kActionNames.size() == static_cast<std::size_t>(Action::destroy) + 1);

inline constexpr auto kBodyNames =
    std::to_array<std::string_view>({"plain", "meets", "submits_child", "waits_for_child",
                                     "submits_across", "capture_submits", "destroys_pool"});
static_assert(kBodyNames.size() == static_cast<std::size_t>(Body::destroys_pool) + 1);

inline constexpr auto kCounterNames = std::to_array<std::string_view>(
    {"submitted", "completed", "failed", "cancelled", "refused", "dropped", "queued", "active"});
static_assert(kCounterNames.size() == static_cast<std::size_t>(Counter::waiting));

}  // namespace poolcheck::properties
