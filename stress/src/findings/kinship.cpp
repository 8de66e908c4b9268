#include "findings/kinship.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "findings/phrases.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

bool overlap(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  return std::ranges::find_first_of(one, other) != one.end();
}

// Names for what one finding explains and another follows from.
constexpr const char* kUnwinding = "a constructor gives up while its workers run";
constexpr const char* kOutliving = "a thread outlives its pool";

void add_sites_of_race(Finding& finding, const Circumstances& circumstances) {
  Marks sites;
  for (const auto* side : {&finding.culprit, &finding.earlier}) {
    if (!*side) continue;
    const CallStack& stack = (*side)->stack;
    // The first word tells apart the two variables of `y = x`.
    const std::string verb = (*side)->text.substr(0, (*side)->text.find(' '));
    // The harness itself frees the pool, once the destructor has returned.
    const bool frees_pool = stack.empty() && (*side)->text == kFreePhrase;
    if (!stack.empty()) {
      sites.insert(
          fmt::format("{} {} {}", short_location(stack.front()), stack.front().function, verb));
    } else if (frees_pool) {
      sites.insert("the pool's memory");
    }
    const bool destroys = !stack.empty() && stack.back().function.find('~') != std::string::npos;
    if (circumstances.is_pool && (frees_pool || destroys))
      finding.kinship.follows_from = {kOutliving};
  }
  finding.kinship.sites.assign(sites.begin(), sites.end());
}

// Workers that leave because of a fault have another cause than those that leave at a close.
std::string name_of_abandonment(const Symptoms& symptoms) {
  return fmt::format("the workers leave a task behind {}",
                     fmt::join(marks_of_faults(symptoms), ", "));
}

void add_kin_of_loss(Kinship& kinship, const Symptoms& symptoms,
                     const Circumstances& circumstances) {
  using properties::Symptom;
  const Symptom symptom = symptoms.violation.symptom;
  const std::optional<DropSite>& drop = circumstances.drop;
  // Nobody is left waiting for a task that is gone before the workers are.
  if (!drop || !drop->while_open) kinship.explains.push_back(name_of_abandonment(symptoms));
  if (!drop) {
    // A task that an open pool drops, nobody knows where, also looks as if the close had left it.
    (symptoms.violation.particulars.detail != 0 ? kinship.explains : kinship.follows_from)
        .push_back(fmt::format("one of {} tasks is lost", circumstances.submits));
  } else if (drop->while_open) {
    // What drops a task at any time does so during a close too.
    kinship.explains.push_back(mark_of_drop(*drop) + " while closing");
  } else if (symptom == Symptom::lost && marks_of_faults(symptoms).empty()) {
    // A close and the destructor may share the function that drops the task.
    for (const char* when : {" while closing", " after a close"}) {
      kinship.explains.push_back(mark_of_drop(*drop) + when);
    }
  } else if (symptom == Symptom::lost_at_close || symptom == Symptom::lost_while_closing) {
    kinship.follows_from.push_back(mark_of_drop(*drop) + (symptom == Symptom::lost_at_close
                                                              ? " after a close"
                                                              : " while closing"));
  }
}

// Workers that leave an open pool for no reason are a bug that no loss at a close stands for.
bool waits_for_abandoned_task(const Finding& finding, const Symptoms& symptoms,
                              const Circumstances& circumstances) {
  const auto is_client = [&](const Wait& wait) {
    return circumstances.clients.contains(wait.thread);
  };
  return is_hang(symptoms.outcome) && circumstances.task_stranded &&
         std::ranges::all_of(finding.waits, is_client) &&
         (circumstances.closing || !marks_of_faults(symptoms).empty());
}

}  // namespace

void add_kinship(Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances) {
  using properties::Invariant;
  const Invariant invariant = symptoms.violation.invariant;
  Kinship& kinship = finding.kinship;
  if (invariant == Invariant::no_data_race) add_sites_of_race(finding, circumstances);
  if (invariant == Invariant::workers_joined || invariant == Invariant::nothing_after_stopped) {
    kinship.explains.emplace_back(kOutliving);
  }
  if (is_loss(symptoms.violation.symptom)) {
    add_kin_of_loss(kinship, symptoms, circumstances);
  } else if (waits_for_abandoned_task(finding, symptoms, circumstances)) {
    kinship.follows_from.push_back(name_of_abandonment(symptoms));
  }
  if (circumstances.constructing && (symptoms.fired.contains(faults::Kind::thread_create) ||
                                     symptoms.fired.contains(faults::Kind::alloc))) {
    const bool is_outright = invariant == Invariant::no_crash || invariant == Invariant::no_hang;
    (is_outright ? kinship.explains : kinship.follows_from).emplace_back(kUnwinding);
  }
  for (const std::string& mark : marks_of_lost_wake_ups(finding)) {
    (invariant == Invariant::no_hang ? kinship.explains : kinship.follows_from).push_back(mark);
  }
}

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
