// Keeps what the compiler and linker made, under the contents of everything that they read.
//
// KEY.inputs lists the files that a command read when it last ran. The product's name is a hash of
// the key and of those files' present contents, so a stale product is never found. Files arrive
// whole and never change, so any number of processes and threads may share the folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "builder/tool.hpp"
#include "poolcheck/stress/descriptor.hpp"

namespace poolcheck::cli {

struct BuildStep {
  Words key;  // Everything but files' contents that decides the product.
  // Where the tool looks for files by name. A new file there may hide one that it read before.
  std::vector<std::filesystem::path> search_folders;
  // Writes `product` and returns the absolute paths of the files read. `scratch` is its to use.
  std::function<Words(const std::filesystem::path& product, const std::filesystem::path& scratch)>
      make;
};

class BuildCache {
 public:
  static constexpr std::uintmax_t kDefaultBytes = std::uintmax_t{1} << 30;

  explicit BuildCache(std::filesystem::path folder, std::uintmax_t max_bytes = kDefaultBytes);

  // The step's product, made only if need be. Nobody evicts it while this object lives.
  // Callable from many threads at once.
  std::filesystem::path obtain(const BuildStep& step);

  // Keeps generated text, such as an inferred adapter, at a path that depends on it alone.
  std::filesystem::path store(const std::string& text, const std::string& extension);

 private:
  void publish(const std::filesystem::path& draft, const std::filesystem::path& file);
  bool claim(const std::filesystem::path& file);
  void evict_least_recently_used() const;

  const std::filesystem::path folder_;
  const std::uintmax_t max_bytes_;
  std::mutex mutex_;
  std::vector<stress::Descriptor> claims_;  // Each holds a shared lock. Guarded by mutex_.
};

// $POOLCHECK_CACHE, or else the user's cache folder; a private temporary one if that is read-only.
std::filesystem::path default_cache_folder();

}  // namespace poolcheck::cli
