#include "findings/waits.hpp"

#include <algorithm>
#include <set>

namespace poolcheck::stress {
namespace {

using Backwards = std::vector<Step>::const_reverse_iterator;

// The thread's last step, if that began a wait.
Backwards final_wait(const std::vector<Step>& steps, ThreadIndex waiter) {
  const auto last = std::ranges::find(steps.rbegin(), steps.rend(), waiter, &Step::thread);
  return last != steps.rend() && last->operation == "wait" ? last : steps.rend();
}

bool notifies(const Step& step, const Step& wait) {
  return step.operation.starts_with("notify") && step.object == wait.object &&
         step.thread != wait.thread;
}

}  // namespace

bool awaits_itself(const std::vector<Wait>& waits, const Wait& wait) {
  std::optional<ThreadIndex> next = wait.awaited;
  for (std::size_t hops = 0; next && next != wait.thread && hops < waits.size(); ++hops) {
    const auto found = std::ranges::find(waits, *next, &Wait::thread);
    next = found != waits.end() ? found->awaited : std::nullopt;
  }
  return next == wait.thread;
}

const Step* notify_in_the_gap(const std::vector<Step>& steps, ThreadIndex waiter, Gap gap) {
  const Backwards wait = final_wait(steps, waiter);
  // The kernel checks a futex's value as the wait begins, so there is no gap.
  if (wait == steps.rend() || !wait->object.starts_with("condition")) return nullptr;
  std::set<std::string> inner_locks;
  for (auto step = wait + 1; step != steps.rend(); ++step) {
    if (notifies(*step, *wait)) return &*step;
    if (step->thread != waiter) continue;
    if (step->operation == "unlock" && gap == Gap::since_own_lock) {
      inner_locks.insert(step->object);
    } else if (step->operation == "wake" ||
               (step->operation.ends_with("lock") && inner_locks.erase(step->object) == 0)) {
      break;
    }
  }
  return nullptr;
}

const Step* last_notify_before_wait(const std::vector<Step>& steps, ThreadIndex waiter) {
  const Backwards wait = final_wait(steps, waiter);
  if (wait == steps.rend()) return nullptr;
  const auto last = std::find_if(steps.rbegin(), steps.rend(),
                                 [&](const Step& step) { return notifies(step, *wait); });
  if (last == steps.rend() || last->number > wait->number) return nullptr;
  return last->operation == "notify_all" || last->result == "unheard" ? &*last : nullptr;
}

}  // namespace poolcheck::stress
