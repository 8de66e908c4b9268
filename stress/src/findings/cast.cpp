#include "findings/cast.hpp"

#include <fmt/core.h>

#include "files/names.hpp"
#include "poolcheck/properties/words.hpp"

namespace poolcheck::stress {

Cast::Cast(std::span<const scheduler::Step> steps,
           std::span<const scheduler::RacyAccess> racy_accesses,
           std::span<const properties::Event> events, bool is_pool)
    : is_pool_(is_pool) {
  clients_[add_thread(0, 0)] = 0;
  for (const scheduler::Step& step : steps) {
    if (step.operation == scheduler::OperationKind::spawn && step.other != scheduler::kNoThread) {
      add_thread(step.other, step.number);
    }
    if (step.object_kind == scheduler::ObjectKind::atomic) atomics_.insert(step.object);
  }
  for (const scheduler::Step& step : steps)
    last_steps_[thread(step.thread, step.number)] = step.number;
  // So that variables are numbered in the order in which they appear, as steps or not.
  for (const scheduler::RacyAccess& racy : racy_accesses)
    object(scheduler::ObjectKind::variable, racy.variable);
  for (const properties::Event& event : events) {
    if (event.kind == properties::EventKind::none || event.client == properties::kNoClient)
      continue;
    clients_.emplace(thread(event.thread, event.step), event.client);
  }
}

ThreadIndex Cast::add_thread(scheduler::ThreadId slot, std::uint32_t from_step) {
  names_.emplace_back();
  return tenants_[slot][from_step] = static_cast<ThreadIndex>(names_.size() - 1);
}

ThreadIndex Cast::thread(scheduler::ThreadId slot, std::uint32_t step) {
  const std::map<std::uint32_t, ThreadIndex>& tenants = tenants_[slot];
  const auto next = tenants.upper_bound(step);
  // A long schedule may have lost the step that started it.
  return next == tenants.begin() ? add_thread(slot, 0) : std::prev(next)->second;
}

const std::string& Cast::name(ThreadIndex thread) {
  std::string& name = names_.at(thread);
  if (!name.empty()) return name;
  if (is_client(thread)) return name = properties::client_name(clients_.at(thread));
  const auto clients_before = std::distance(clients_.begin(), clients_.lower_bound(thread));
  return name = fmt::format("{} {}", is_pool_ ? "worker" : "thread", thread + 1 - clients_before);
}

std::string Cast::object(scheduler::ObjectKind kind, scheduler::ObjectId id) {
  if (id == 0 || kind == scheduler::ObjectKind::none) return "";
  if (kind == scheduler::ObjectKind::variable && atomics_.contains(id)) {
    return number(scheduler::ObjectKind::atomic, id) + " as plain memory";
  }
  return number(kind, id);
}

std::string Cast::number(scheduler::ObjectKind kind, scheduler::ObjectId id) {
  std::map<scheduler::ObjectId, std::size_t>& numbers = objects_[kind];
  return fmt::format("{} {}", word(kind), numbers.emplace(id, numbers.size() + 1).first->second);
}

}  // namespace poolcheck::stress
