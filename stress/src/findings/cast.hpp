// The threads and objects of one schedule, under the names that its report gives them.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "poolcheck/properties/history.hpp"
#include "poolcheck/scheduler/trace.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

class Cast {
 public:
  // `events` is empty for a whole program.
  Cast(std::span<const scheduler::Step> steps, std::span<const scheduler::RacyAccess> racy_accesses,
       std::span<const properties::Event> events, bool is_pool);

  // A slot may pass from one thread to another, so the step matters.
  ThreadIndex thread(scheduler::ThreadId slot, std::uint32_t step = UINT32_MAX);
  const std::string& name(ThreadIndex thread);
  bool is_client(ThreadIndex thread) const { return clients_.contains(thread); }
  std::uint32_t last_step_of(ThreadIndex thread) { return last_steps_[thread]; }  // Or 0.
  std::size_t size() const { return names_.size(); }

  // "mutex 2": each kind is numbered on its own.
  std::string object(scheduler::ObjectKind kind, scheduler::ObjectId id);

 private:
  ThreadIndex add_thread(scheduler::ThreadId slot, std::uint32_t from_step);
  std::string number(scheduler::ObjectKind kind, scheduler::ObjectId id);

  bool is_pool_;
  std::map<scheduler::ThreadId, std::map<std::uint32_t, ThreadIndex>> tenants_;  // By first step.
  std::map<ThreadIndex, std::uint8_t> clients_;
  std::map<ThreadIndex, std::uint32_t> last_steps_;
  std::set<scheduler::ObjectId> atomics_;
  std::vector<std::string> names_;  // Each is filled in when first asked for.
  std::map<scheduler::ObjectKind, std::map<scheduler::ObjectId, std::size_t>> objects_;
};

}  // namespace poolcheck::stress
