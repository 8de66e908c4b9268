#include "findings/kinship.hpp"

#include <algorithm>

namespace poolcheck::stress {
namespace {

bool overlap(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  return std::ranges::find_first_of(one, other) != one.end();
}

}  // namespace

bool absorb(Finding& known, const Finding& other) {
  std::vector<std::string>& sites = known.kinship.sites;
  if (known.id != other.id && !overlap(sites, other.kinship.sites)) return false;
  for (const std::string& site : other.kinship.sites) {
    if (std::ranges::count(sites, site) == 0) sites.push_back(site);
  }
  return true;
}

bool is_explained(const Finding& finding, std::span<const Finding> others) {
  return std::ranges::any_of(others, [&](const Finding& other) {
    return other.first_schedule <= finding.first_schedule + kSchedulesToExplain &&
           overlap(other.kinship.explains, finding.kinship.follows_from);
  });
}

}  // namespace poolcheck::stress
