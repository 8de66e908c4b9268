#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

int debug(const std::filesystem::path&, const Subject&, std::optional<std::uint32_t>,
          const std::vector<std::string>&) {
  throw InputError("this build cannot replay under gdb");
}

}  // namespace poolcheck::stress
