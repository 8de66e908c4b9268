#include "infer/header.hpp"

#include <algorithm>
#include <cctype>

#include "builder/builder.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

constexpr int kIncludeRootsToTry = 3;

// The header's own folder, then those above it.
std::vector<std::filesystem::path> possible_include_roots(const std::string& name) {
  std::vector<std::filesystem::path> roots;
  std::filesystem::path folder = std::filesystem::path(name).parent_path() / ".";
  for (int level = 0; level < kIncludeRootsToTry; ++level, folder /= "..")
    roots.push_back(folder.lexically_normal());
  return roots;
}

std::string preprocess_with_own_folders(const std::string& name, Recipe& recipe) {
  // From the start, or an installed version of the same library could stand in for parts of it.
  for (const std::filesystem::path& root : possible_include_roots(name)) {
    if (canonical(recipe.directory / root).filename() != "include") continue;
    recipe.flags.push_back("-I" + root.string());
    break;
  }
  const auto attempt = [&](const Words& flags) {
    Recipe reading = recipe;
    reading.sources.clear();
    reading.flags = flags;
    reading.adapter_text = include_line(name);
    return Builder(reading).preprocessed();
  };
  try {
    return attempt(recipe.flags);
  } catch (const BuildError& error) {
    Words flags = recipe.flags;
    for (const std::filesystem::path& root : possible_include_roots(name)) {
      flags.push_back("-I" + root.string());
      try {
        std::string text = attempt(flags);
        recipe.flags = flags;
        return text;
      } catch (const BuildError&) {
        continue;  // The first error is the one to show.
      }
    }
    throw BuildError(name + " does not compile", error.diagnostics);
  }
}

// Without indentation, in lower case.
Words plain_lines(const std::filesystem::path& file) {
  std::error_code ignored;
  Words lines = split_lines(is_regular_file(file, ignored) ? stress::read_file(file) : "");
  for (std::string& line : lines) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line = join(split_words(line), " ");
    for (char& letter : line)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lines;
}

bool is_comment_line(const std::string& line) {
  return line.starts_with("//") || line.starts_with("/*") || line.starts_with("*");
}

std::string comment_text(const std::string& line) {
  return line.substr(std::min(line.find_first_not_of("/*! "), line.size())) + " ";
}

}  // namespace

std::string include_line(const std::string& name) {
  if (name.find_first_of("\"\n\r") != std::string::npos) {
    throw stress::InputError("cannot include " + name + ": its path has a quote or a line break");
  }
  return "#include \"" + name + "\"\n";
}

Header read_header(const std::string& name, Recipe& recipe) {
  require_source(recipe.directory, name);
  Header header{name, canonical(recipe.directory / name), {}, {}, false};
  const std::string text = preprocess_with_own_folders(name, recipe);

  // An installed library's headers are system headers too, but they lie beside the one named.
  const std::filesystem::path folder = header.file.parent_path();
  const std::string own =
      folder.filename() == "include" ? header.file.string() : (folder / "").string();
  const std::vector<Token> tokens = tokenize(text, [&](const std::string& file, bool is_system) {
    return !is_system || file.starts_with(own);
  });
  header.outline = outline_of(tokens);
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view word = tokens[index].text;
    if (tokens[index].is_word()) header.words.emplace(word);
    const bool is_called = index + 2 < tokens.size() && tokens[index + 2].text == ")";
    if ((word == "detach" && is_called) || word == "pthread_detach") header.detaches_threads = true;
  }
  return header;
}

std::string comment_at(const Place& place) {
  const Words lines = plain_lines(place.file);
  if (place.line < 1 || place.line > static_cast<int>(lines.size())) return "";
  auto line = lines.begin() + place.line - 1;
  std::string comment = comment_text(line->substr(std::min(line->find("//"), line->size())));
  while (line != lines.begin() && (line - 1)->starts_with("template")) --line;
  for (; line != lines.begin() && is_comment_line(*(line - 1)); --line) {
    comment.insert(0, comment_text(*(line - 1)));
  }
  return comment;
}

std::string opening_comment(const std::filesystem::path& file) {
  std::string comment;
  for (const std::string& line : plain_lines(file)) {
    if (line.empty() || line.starts_with("#")) continue;
    if (!is_comment_line(line)) break;
    comment += comment_text(line);
  }
  return comment;
}

}  // namespace poolcheck::cli
