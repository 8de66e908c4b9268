#include <sstream>

#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

std::vector<std::string> link_flags(Engine engine, SubjectKind kind,
                                    const std::filesystem::path& libraries) {
  std::vector<std::string> flags = {"-no-pie", "-pthread"};
  if (kind == SubjectKind::pool) flags.emplace_back("-Wl,--wrap=main");
  if (engine == Engine::controlled) {
    // -Xlinker, because -Wl would split a path at its commas.
    flags.insert(flags.end(),
                 {"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset",
                  "-Wl,--push-state,--no-as-needed", libraries / "libpoolcheck_controlled.so",
                  "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", libraries});
    return flags;
  }
  const std::string archive = "libpoolcheck_" + std::string(name(engine)) + ".a";
  flags.insert(flags.end(), {"-fsanitize=thread", "-Wl,--whole-archive", libraries / archive,
                             "-Wl,--no-whole-archive"});
  if (engine == Engine::native) {
    flags.emplace_back("-Wl,--wrap=_Znwm,--wrap=__tsan_atomic_thread_fence");
  } else {
    // Not as -Wl,@FILE, which a comma in the path would break.
    std::istringstream options(read_file(libraries / "libpoolcheck_tsan.wrap"));
    for (std::string option; options >> option;) flags.push_back("-Wl," + option);
  }
  return flags;
}

}  // namespace poolcheck::stress
