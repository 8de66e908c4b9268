// The parts of the user's source files that a page shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace poolcheck::cli {

inline constexpr std::uint32_t kExcerptReach = 15;  // Lines above and below a place.
inline constexpr std::size_t kMaxExcerptLineBytes = 400;

// Printable lines by number, around each of `places`. Empty unless the file is a readable regular
// file within the limit on size.
std::map<std::uint32_t, std::string> excerpts_of(const std::string& file,
                                                 const std::set<std::uint32_t>& places);

}  // namespace poolcheck::cli
