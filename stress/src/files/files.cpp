#include "poolcheck/stress/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "poolcheck/stress/descriptor.hpp"

namespace poolcheck::stress {
namespace {

[[noreturn]] void fail_on_file(std::string_view action, const std::filesystem::path& path,
                               int error = errno) {
  throw InputError(fmt::format("cannot {} {}: {}", action, path.string(),
                               std::generic_category().message(error)));
}

bool write_all(const Descriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

// A file that has no name until it is whole leaves nothing behind if this process is killed.
// Returns false where the file system has no such files.
bool write_unnamed_then_link(const std::filesystem::path& name, std::string_view contents) {
  const Descriptor file(::open(name.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  return file && write_all(file, contents) && ::fsync(file.get()) == 0 &&
         ::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file.get()).c_str(), AT_FDCWD,
                  name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool write_named(const std::filesystem::path& name, std::string_view contents) {
  const Descriptor file(::open(name.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
  return file && write_all(file, contents) && ::fsync(file.get()) == 0;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_on_file("read", path);
  std::string contents;
  std::array<char, 1 << 16> block;
  while (const ssize_t size = ::read(file.get(), block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) fail_on_file("read", path);
    contents.append(block.data(), static_cast<std::size_t>(size));
    if (contents.size() > kMaxFileBytes) {
      throw InputError(fmt::format("cannot read {}: it is larger than the limit of {} MiB",
                                   path.string(), kMaxFileBytes >> 20));
    }
  }
  return contents;
}

void write_atomically(const std::filesystem::path& path, std::string_view contents) {
  std::error_code error;
  if (std::filesystem::is_other(std::filesystem::status(path, error))) {
    // A device or pipe, such as /dev/stdout, must be written to and not replaced.
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !write_all(file, contents)) fail_on_file("write", path);
    return;
  }
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (!error) std::filesystem::create_directories(target.parent_path(), error);
  if (error) fail_on_file("write", path, error.value());

  const auto draft = target.parent_path() / fmt::format(".poolcheck-{}.tmp", ::gettid());
  const bool drafted = write_unnamed_then_link(draft, contents) || write_named(draft, contents);
  if (!drafted || ::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    fail_on_file("write", path, cause);
  }
}

}  // namespace poolcheck::stress
