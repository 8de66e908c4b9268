// Writes a scenario and its history by hand, for the judge to read.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "poolcheck/properties/judge.hpp"
#include "poolcheck/properties/words.hpp"

namespace poolcheck::properties {

class Story {
 public:
  explicit Story(Contract contract = {}, std::uint16_t workers = 1, std::uint16_t capacity = 64) {
    pool.contract = contract;
    scenario.workers = workers;
    scenario.capacity = capacity;
    history_->controlled = true;
  }

  void event(EventKind kind, std::uint16_t subject = 0, Result result = Result::ok, int value = 0,
             std::uint8_t client = 0, std::uint8_t detail = 0) {
    history_->slots[history_->claimed++] = {kind, result, client, detail, subject, 0, 0, value};
  }

  TaskId begin_submit(const Operation& operation = {}) {
    const TaskId task = task_of(scenario.add(operation));
    event(EventKind::submit_called, task);
    return task;
  }
  TaskId submit(const Operation& operation = {}, Result result = Result::ok) {
    const TaskId task = begin_submit(operation);
    event(EventKind::submit_returned, task, result);
    return task;
  }
  TaskId start(TaskId task) {
    event(EventKind::task_started, task, Result::ok, 0, kNoClient);
    return task;
  }
  TaskId end(TaskId task) {
    event(EventKind::task_ended, task, Result::ok, 0, kNoClient);
    return task;
  }
  TaskId run(TaskId task) { return end(start(task)); }

  OperationIndex begin(const Operation& operation) {
    const OperationIndex index = scenario.add(operation);
    event(EventKind::called, index);
    return index;
  }
  void returns(OperationIndex index, Result result = Result::ok, int microseconds = 0) {
    event(EventKind::returned, index, result, microseconds);
  }
  void call(Action action) { returns(begin({action})); }
  void quiet() { event(EventKind::quiet); }

  void destroy() {
    event(EventKind::destroy_called);
    event(EventKind::destroy_returned);
  }
  void finish() {
    destroy();
    event(EventKind::finished);
  }

  Judgement judged(scheduler::Ending ending = scheduler::Ending::exited) const {
    // A story that stops early is judged as far as it goes.
    const bool is_whole = history_->events().back().kind == EventKind::finished;
    const bool is_cut = ending == scheduler::Ending::exited && !is_whole;
    return judge(pool, scenario, *history_, {.ending = is_cut ? scheduler::Ending::limit : ending});
  }

  // Each as "invariant: sentence".
  std::vector<std::string> verdict(scheduler::Ending ending = scheduler::Ending::exited) const {
    std::vector<std::string> lines;
    const Judgement judgement = judged(ending);
    for (const Violation& violation : judgement.violations()) {
      lines.push_back(std::string(info(violation.invariant).name) + ": " +
                      violation_sentence(scenario, violation));
    }
    return lines;
  }

  std::string excuse() const { return excusing_field(pool, scenario, judged().slots[0]); }

  PoolDescription pool;
  Scenario scenario;

 private:
  std::unique_ptr<History> history_ = std::make_unique<History>();
};

}  // namespace poolcheck::properties
