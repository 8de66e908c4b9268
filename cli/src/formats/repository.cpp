#include "formats/repository.hpp"

#include "builder/tool.hpp"

namespace poolcheck::cli {

std::filesystem::path repository_root() {
  std::error_code ignored;
  std::filesystem::path here = std::filesystem::current_path();
  for (std::filesystem::path folder = here; folder.has_relative_path();
       folder = folder.parent_path()) {
    if (exists(folder / ".git", ignored)) return folder;
  }
  const std::string workspace = environment_variable("GITHUB_WORKSPACE");
  return workspace.empty() ? here : std::filesystem::weakly_canonical(workspace, ignored);
}

std::optional<std::string> repository_path(const std::string& file) {
  std::error_code ignored;
  const std::filesystem::path path =
      weakly_canonical(std::filesystem::current_path() / file, ignored)
          .lexically_relative(repository_root());
  if (path.empty() || *path.begin() == "..") return std::nullopt;
  return path;
}

std::optional<stress::Frame> place_to_mark(const stress::Finding& finding,
                                           const stress::Report& report) {
  stress::CallStack candidates;
  const auto consider = [&](const stress::CallStack& stack) {
    candidates.insert(candidates.end(), stack.begin(), stack.end());
  };
  if (finding.location) consider({*finding.location});
  if (finding.culprit) consider(finding.culprit->stack);
  for (const stress::Wait& wait : finding.waits) consider(wait.stack);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(report.subject, ignored)) {
    consider({{"", std::filesystem::absolute(report.subject), 1}});
  }
  for (const stress::Frame& frame : candidates) {
    if (frame.line != 0 && repository_path(frame.file)) return frame;
  }
  return finding.location;
}

}  // namespace poolcheck::cli
