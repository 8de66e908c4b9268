// Reading and writing poolcheck's own files, and the limits on what it reads and keeps.
#pragma once

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poolcheck::stress {

// The user's call or file is at fault. The message names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The limits on threads, steps and heap are in scheduler/schedule.hpp.
inline constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;
inline constexpr int kMaxFileNesting = 32;
inline constexpr std::size_t kMaxOutputBytes = std::size_t{64} << 10;  // Kept of one schedule's.
inline constexpr std::size_t kMaxWorkerBytes = std::size_t{3} << 30;   // Resident, in one worker.
inline constexpr unsigned kMaxJobs = 256;

// Throws InputError if the file is missing, unreadable or larger than kMaxFileBytes.
std::string read_file(const std::filesystem::path& path);

// Makes missing folders. Whenever this process dies, the path holds its old contents or all of the
// new ones. Throws InputError, naming the path and the cause.
void write_atomically(const std::filesystem::path& path, std::string_view contents);

// A path or an argument may hold any byte but NUL, and JSON only UTF-8. Valid text is stored as it
// is; anything else as a NUL and then one Latin-1 character for each byte.
std::string to_stored_text(const std::string& bytes);
std::string from_stored_text(const std::string& text);

}  // namespace poolcheck::stress
