#include "builder/build_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <random>
#include <sstream>
#include <tuple>

#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDigestLength = 32;
constexpr std::string_view kDraftSuffix = ".draft";
constexpr auto kDraftLifetime = std::chrono::hours(1);  // An older draft's process has died.

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest(const Words& words) { return digest(join(words, std::string_view("\0", 1))); }

std::string contents_or_nothing(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

// Which of the files exist that the tool might find, by name, in place of `input`.
std::string rivals_of(const fs::path& input, const std::vector<fs::path>& search_folders) {
  constexpr int kLongestName = 3;  // As in <boost/asio/post.hpp>.
  std::string found;
  for (const fs::path& folder : search_folders) {
    fs::path name = input.filename();
    fs::path rest = input.parent_path();
    for (int parts = 1; parts <= kLongestName; ++parts) {
      found += access((folder / name).c_str(), F_OK) == 0 ? 'y' : 'n';
      name = rest.filename() / name;
      rest = rest.parent_path();
    }
  }
  return found;
}

std::string fingerprint(const BuildStep& step, const Words& inputs) {
  Words parts = step.key;
  for (const std::string& input : inputs) {
    parts.push_back(input + digest(contents_or_nothing(input)) +
                    rivals_of(input, step.search_folders));
  }
  return digest(parts);
}

// Such a file never changes. Any other in the folder is the user's, and is left alone.
bool is_cache_file(const fs::path& file) {
  const std::string stem = file.stem();
  return stem.size() == kDigestLength &&
         stem.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool any_changed_since(const Words& files, const timespec& start) {
  return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
    struct stat status {};
    return stat(file.c_str(), &status) != 0 ||
           (!is_cache_file(file) && std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
                                        std::tie(start.tv_sec, start.tv_nsec));
  });
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// A file that is removed unless it has been renamed.
struct Draft {
  explicit Draft(const fs::path& folder) : path(folder / unique_name().append(kDraftSuffix)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path.c_str()); }
  const fs::path path;
};

bool make_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

}  // namespace

BuildCache::BuildCache(fs::path folder, std::uintmax_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {
  if (!make_writable_folder(folder_)) {
    throw stress::InputError("cannot write to the cache folder " + folder_.string() +
                             "; set POOLCHECK_CACHE to another");
  }
}

fs::path BuildCache::obtain(const BuildStep& step) {
  const fs::path list = folder_ / (digest(step.key) + ".inputs");
  if (const Words inputs = split_lines(contents_or_nothing(list)); !inputs.empty()) {
    fs::path product = folder_ / fingerprint(step, inputs);
    if (claim(product) && claim(list)) return product;
  }

  evict_least_recently_used();
  const Draft draft(folder_);
  const Draft scratch(folder_);
  timespec start{};
  clock_gettime(CLOCK_REALTIME, &start);
  const Words inputs = step.make(draft.path, scratch.path);
  const std::string name = fingerprint(step, inputs);
  // After an edit in mid-build, nobody knows which version went in: use the product only once.
  fs::path product = folder_ / (any_changed_since(inputs, start) ? unique_name() : name);
  publish(draft.path, product);
  stress::write_atomically(scratch.path, join(inputs, "\n"));
  fs::rename(scratch.path, list);
  return product;
}

fs::path BuildCache::store(const std::string& text, const std::string& extension) {
  fs::path file = folder_ / (digest(text) + extension);
  if (!claim(file)) {
    const Draft draft(folder_);
    stress::write_atomically(draft.path, text);
    publish(draft.path, file);
  }
  return file;
}

// Claims the draft first, so that the file cannot be evicted in the moment after it appears.
void BuildCache::publish(const fs::path& draft, const fs::path& file) {
  claim(draft);
  // If another process was first, its file stays: its claim is on that one.
  if (link(draft.c_str(), file.c_str()) != 0 && !claim(file)) fs::rename(draft, file);
}

bool BuildCache::claim(const fs::path& file) {
  stress::Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (descriptor.get() < 0) return false;
  flock(descriptor.get(), LOCK_SH);
  // An eviction may have come between the open and the lock.
  struct stat status {};
  if (fstat(descriptor.get(), &status) != 0 || status.st_nlink == 0 || status.st_size == 0) {
    return false;
  }
  futimens(descriptor.get(), nullptr);
  const std::lock_guard lock(mutex_);
  claims_.push_back(std::move(descriptor));
  return true;
}

void BuildCache::evict_least_recently_used() const {
  const std::time_t abandoned_before =
      std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - kDraftLifetime);
  std::vector<std::tuple<std::time_t, long, fs::path, std::uintmax_t>> files;
  std::uintmax_t total = 0;
  for (const fs::path& path : fs::directory_iterator(folder_)) {
    struct stat status {};
    if (!is_cache_file(path) || stat(path.c_str(), &status) != 0) continue;
    if (path.extension() == kDraftSuffix) {
      if (status.st_mtime < abandoned_before) unlink(path.c_str());
      continue;
    }
    files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path, status.st_size);
    total += status.st_size;
  }
  std::sort(files.begin(), files.end());
  for (const auto& [seconds, nanoseconds, path, bytes] : files) {
    if (total <= max_bytes_) break;
    const stress::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 && unlink(path.c_str()) == 0) total -= bytes;
  }
}

fs::path default_cache_folder() {
  if (const std::string chosen = environment_variable("POOLCHECK_CACHE"); !chosen.empty()) {
    return fs::absolute(chosen);
  }
  const fs::path home = environment_variable("HOME");
  const fs::path caches = environment_variable("XDG_CACHE_HOME");
  fs::path usual = (caches.is_absolute() ? caches : home / ".cache") / "poolcheck/build";
  if (usual.is_absolute() && make_writable_folder(usual)) return usual;

  // We run what is in the folder, so it must be ours alone.
  fs::path spare = fs::temp_directory_path() / fmt::format("poolcheck-cache-{}", geteuid());
  mkdir(spare.c_str(), S_IRWXU);
  struct stat status {};
  if (lstat(spare.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      !S_ISDIR(status.st_mode) || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw stress::InputError("there is no folder for the build cache; set POOLCHECK_CACHE to one");
  }
  return spare;
}

}  // namespace poolcheck::cli
