#include "builder/flags.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

using Choices = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Choices choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

// The first of the prefixes that `word` has, or nothing.
std::string_view prefix_of(std::string_view word, Choices prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (word.starts_with(prefix)) return prefix;
  }
  return "";
}

bool takes_next_word(std::string_view flag) {
  return is_one_of(flag, {"-I", "-L", "-l", "-D", "-U", "-include", "-imacros", "-isystem",
                          "-iquote", "-idirafter", "-isysroot", "-Xlinker", "-Xclang", "-mllvm",
                          "--param", "--sysroot", "-u", "-z"});
}

void refuse_if_unworkable(const std::string& flag) {
  const auto refuse = [&](const char* reason) {
    throw stress::InputError("cannot build with " + flag + ": " + reason);
  };
  if (flag.starts_with("-fsanitize=") || flag.starts_with("-fno-sanitize=")) {
    refuse("poolcheck instruments the code with -fsanitize=thread and no other sanitizer");
  }
  if (flag.starts_with("-static") || flag == "-m32") {
    refuse("the engines need a 64-bit program that links the C and C++ libraries dynamically");
  }
  if (is_one_of(flag, {"-o", "-c", "-S", "-E", "-x", "-shared", "-fsyntax-only"})) {
    refuse("poolcheck chooses what the compiler reads and writes");
  }
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

FileKind file_kind(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  if (extension == ".c") return FileKind::c_source;
  if (is_one_of(extension, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"})) {
    return FileKind::cxx_source;
  }
  if (is_one_of(extension, {".h", ".hpp", ".hh", ".hxx", ".h++", ".H", ".HPP", ".ipp", ".inl"})) {
    return FileKind::header;
  }
  const bool versioned_library = file.filename().string().find(".so.") != std::string::npos;
  return versioned_library || is_one_of(extension, {".o", ".a", ".so"}) ? FileKind::linker_input
                                                                        : FileKind::unknown;
}

SortedFlags sort_flags(const Words& flags, const std::filesystem::path& directory) {
  SortedFlags sorted;
  for (auto next = flags.begin(); next != flags.end();) {
    const std::string& flag = *next++;
    // The first is ours to place, and the others would strip what reports are made from.
    if (flag.empty() || is_one_of(flag, {"-fsanitize=thread", "-s", "-Wl,-s", "-Wl,--strip-all"})) {
      continue;
    }
    refuse_if_unworkable(flag);
    Words words{flag};
    if (takes_next_word(flag)) {
      if (next == flags.end()) throw stress::InputError("the flag " + flag + " needs a value");
      words.push_back(*next++);
    }
    const auto folder_after = [&](std::string_view option) {
      return directory / join(words, "").substr(option.size());
    };
    const FileKind kind = flag.front() == '-' ? FileKind::unknown : file_kind(flag);

    if (kind == FileKind::c_source || kind == FileKind::cxx_source) {
      sorted.sources.push_back(flag);
    } else if (kind == FileKind::linker_input) {
      sorted.for_linker.push_back(flag);
      if (!flag.ends_with(".o") && !flag.ends_with(".a")) {
        sorted.library_folders.push_back((directory / flag).parent_path());
      }
    } else if (!prefix_of(flag, {"-l", "-L", "-Wl,", "-Xlinker", "-fuse-ld"}).empty()) {
      append(sorted.for_linker, words);
      if (flag.starts_with("-L")) sorted.library_folders.push_back(folder_after("-L"));
    } else if (flag.starts_with("-std=")) {
      append(flag.find("++") != std::string::npos ? sorted.for_cxx : sorted.for_c, words);
    } else {
      append(sorted.for_c, words);
      append(sorted.for_cxx, words);
      const std::string_view option = prefix_of(flag, {"-I", "-isystem", "-iquote"});
      if (!option.empty()) {
        sorted.include_folders.push_back(folder_after(option));
      } else if (prefix_of(flag, {"-D", "-U", "-include"}).empty()) {
        append(sorted.for_linker, words);
      }
    }
  }
  return sorted;
}

Words parse_compiler_dependencies(const std::string& rule) {
  Words files{""};
  for (std::size_t at = rule.find(": ") + 1; at != 0 && at < rule.size(); ++at) {
    const std::string_view pair = std::string_view(rule).substr(at, 2);
    if (is_one_of(pair, {"\\ ", "\\#", "$$"})) {
      files.back() += rule[++at];
    } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

Words parse_linker_dependencies(const std::string& rules) {
  // Each input is repeated as a rule of its own: "path:".
  Words files;
  for (std::string line : split_lines(rules)) {
    if (!line.ends_with(':')) continue;
    line.pop_back();
    const bool is_escaped = line.find("\\ ") != std::string::npos;
    append(files, is_escaped ? parse_compiler_dependencies(": " + line) : Words{line});
  }
  return files;
}

}  // namespace poolcheck::cli
