// What the names in thread pools usually mean. Case and underscores make no difference.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace poolcheck::cli {

// What a member might be for. An experiment decides, as join() is a wait in one pool and the end
// of another.
enum class Role : std::uint8_t {
  none,
  start,
  wait,
  timed_wait,
  close,
  purge,
  pause,
  resume,
  resize
};

// What a constructor's parameter, or an option, sets.
enum class Setting : std::uint8_t { unknown, workers, capacity, keep_alive, other };

// In lower case, with only letters and digits left.
std::string folded(std::string_view name);

// `words` has spaces between them.
bool is_among(std::string_view word, std::string_view words);
bool mentions_any(std::string_view text, std::string_view words);

// Lower is likelier to be the usual way in. Nothing if the name does not suggest a submit.
std::optional<int> submit_rank(std::string_view name);

Role role_of(std::string_view name, bool takes_number, bool takes_duration);
Setting setting_of(std::string_view name, std::string_view type);

bool is_integer_type(std::string_view type);
bool is_duration_type(std::string_view type);

}  // namespace poolcheck::cli
