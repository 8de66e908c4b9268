#include "search/regroup.hpp"

#include <algorithm>
#include <set>

#include "findings/kinship.hpp"

namespace poolcheck::stress {
namespace {

struct Seen {
  const Report* shard;
  Sighting sighting;
};

std::vector<Seen> in_campaign_order(std::span<const Report* const> shards) {
  std::vector<Seen> all;
  for (const Report* shard : shards) {
    for (const Sighting& sighting : shard->sightings) all.push_back({shard, sighting});
    // From the corpus, or in a report from 0.1.
    for (const Finding& finding : shard->findings) {
      const auto opened_it = [&](const Sighting& sighting) {
        return sighting.id == finding.id && sighting.schedule == finding.first_schedule;
      };
      if (std::ranges::any_of(shard->sightings, opened_it)) continue;
      all.push_back(
          {shard, {finding.first_schedule, {}, finding.id, finding.kinship.sites, finding.id}});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Seen& seen) { return seen.sighting.schedule; });
  return all;
}

// Learns the forms up to the first that is known, where shrinking would have stopped.
bool are_all_new(const std::vector<std::string>& keys, std::set<std::string>& known) {
  return std::ranges::all_of(keys,
                             [&](const std::string& key) { return known.insert(key).second; });
}

// A shard that stopped at a form that it knew has said earlier what that form comes to.
const Sighting& with_its_cause(const Seen& seen) {
  const std::vector<Sighting>& all = seen.shard->sightings;
  const Sighting* sighting = &seen.sighting;
  while (sighting->id.empty() && !sighting->keys.empty()) {
    const auto first = std::ranges::find_if(all, [&](const Sighting& other) {
      return std::ranges::count(other.keys, sighting->keys.back()) > 0;
    });
    if (sighting != &seen.sighting && &*first >= sighting) break;
    sighting = &*first;
  }
  return *sighting;
}

struct Group {
  Finding members;                 // Only the id, and the sites of all that it has taken in.
  std::optional<Finding> finding;  // Nothing if its shard left it out as a consequence.
};

}  // namespace

std::vector<Finding> regrouped(std::span<const Report* const> shards) {
  std::set<std::string> known_keys;
  std::vector<Group> groups;
  for (const Seen& seen : in_campaign_order(shards)) {
    const Sighting& cause = with_its_cause(seen);
    if (!are_all_new(seen.sighting.keys, known_keys) || cause.id.empty()) continue;
    const auto reported = std::ranges::find(seen.shard->findings, cause.group, &Finding::id);
    const bool is_reported = reported != seen.shard->findings.end();
    Finding member;
    member.id = cause.id;
    member.kinship.sites = cause.sites;
    const auto group =
        std::ranges::find_if(groups, [&](Group& each) { return absorb(each.members, member); });
    if (group == groups.end()) {
      std::optional<Finding>& finding = groups.emplace_back(Group{member, {}}).finding;
      if (is_reported) finding.emplace(*reported).first_schedule = seen.sighting.schedule;
    } else if (is_reported && reported->known && group->finding && !group->finding->known) {
      // Its shard met a race of this bug that the baseline lists.
      group->finding->known = true;
      group->finding->known_as = reported->known_as;
    }
  }

  std::vector<Finding> candidates, findings;
  for (Group& group : groups) {
    if (group.finding && std::ranges::count(candidates, group.finding->id, &Finding::id) == 0) {
      candidates.push_back(std::move(*group.finding));
    }
  }
  for (const Finding& finding : candidates) {
    if (!is_explained(finding, candidates)) findings.push_back(finding);
  }
  return findings;
}

}  // namespace poolcheck::stress
