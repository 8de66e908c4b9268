#include "jobs.hpp"

#include <utility>

namespace task_service {

Jobs::Jobs(const Limits& limits)
    : remembered_(limits.remembered),
      pool_({.workers = limits.workers,
             .capacity = limits.queue,
             .when_full = poolcheck::Overflow::reject}) {}

std::variant<TaskId, poolcheck::Refusal> Jobs::start(std::chrono::milliseconds duration) {
  auto sent = pool_.try_submit([duration] {
    if (!poolcheck::this_task::sleep_for(duration)) throw poolcheck::Cancelled();
  });
  if (sent.refusal) return *sent.refusal;

  const std::lock_guard lock(mutex_);
  // Unfinished tasks are never forgotten. The pool bounds their number.
  for (auto task = tasks_.begin(); task != tasks_.end() && tasks_.size() >= remembered_;) {
    task = task->second.ready() ? tasks_.erase(task) : std::next(task);
  }
  tasks_.emplace(++last_id_, std::move(sent.future));
  return last_id_;
}

std::optional<poolcheck::TaskStatus> Jobs::status_of(TaskId id) const {
  const std::lock_guard lock(mutex_);
  const auto task = tasks_.find(id);
  if (task == tasks_.end()) return std::nullopt;
  return task->second.status();
}

}  // namespace task_service
