#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "poolcheck/stress/supervisor.hpp"
#include "processes/worker_process.hpp"
#include "search/failure.hpp"
#include "symbols/libraries.hpp"

namespace poolcheck::stress {

// An engine cannot judge this subject, which says nothing against the subject.
class EngineGaveUp : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The fault is this machine's, so an engine with the same model may do better.
class EngineUnavailable : public EngineGaveUp {
 public:
  using EngineGaveUp::EngineGaveUp;
};

// Something to ask of a worker.
struct Trial {
  std::span<const Unit> units;
  Target target = {};
  // What the first `guided` schedules of each unit follow.
  std::optional<scheduler::Follow> follow = std::nullopt;
  std::span<const scheduler::Decision> guide = {};
  std::uint32_t guided = 1;
  // If set, this many races are passed over in place of the known ones.
  std::optional<std::uint32_t> races_to_skip = std::nullopt;
  bool explain = false;
  bool keep_decisions = false;
  bool owes_schedules = false;
  std::uint64_t step_budget = UINT64_MAX;
};

// One engine at work on one subject: starts its workers, and puts trials to them.
class Session {
 public:
  struct Settings {
    properties::InvariantSet wanted;
    bool memory_checks = true;
    bool weak_memory = true;
    scheduler::StrategyKind strategy = scheduler::StrategyKind::portfolio;
    Seconds patience{60};  // With one schedule, or with a worker's start-up.
    const std::atomic<bool>* stop = nullptr;
  };

  // Starts the first worker. Throws EngineGaveUp, or InputError if the program is not a worker.
  Session(const Subject& subject, Engine engine, const std::filesystem::path& program,
          const Settings& settings);

  Engine engine() const { return engine_; }
  bool is_pool() const { return is_pool_; }
  const Command& command() const { return command_; }
  const std::vector<properties::PoolDescription>& pools() const { return pools_; }
  const LibrarySurvey& libraries() const { return libraries_; }
  bool fence_seen() const { return fence_seen_; }
  bool stop_requested() const { return settings_.stop != nullptr && *settings_.stop; }
  Seconds patience() const { return settings_.patience; }

  scheduler::Rules rules;  // For every unit, before its scenario has a say.
  Knowledge knowledge;
  // Copies of a program that run at once may share a file or a port, and fail for that alone.
  bool one_at_a_time = false;

  // A unit that runs the scenario, or the program if that is null.
  Unit unit_for(const properties::Scenario* scenario, std::uint32_t variant) const;

  // An idle worker, started if need be. It stays until the session ends or it is replaced.
  WorkerProcess& worker(std::size_t index);
  // The same, in a process that has run nothing yet.
  WorkerProcess& fresh_worker(std::size_t index);

  void fill(Channel& channel, const Trial& trial) const;
  void start(WorkerProcess& worker, const Trial& trial) const;
  // Once the worker has answered or died: the failure that it found, if any.
  std::optional<Failure> collect(WorkerProcess& worker);
  // Starts, waits and collects. A worker that takes too long is killed.
  std::optional<Failure> run(WorkerProcess& worker, const Trial& trial);
  // The same on worker 0, but throws EngineGaveUp if it gets stuck or cannot judge.
  std::optional<Failure> try_once(const Trial& trial);

  // Kills a worker whose schedule has gone on for longer than `limit`.
  static void kill_if_stuck(WorkerProcess& worker, Seconds limit);

 private:
  void await(WorkerProcess& worker) const;
  std::unique_ptr<WorkerProcess> launch() const;
  void describe_pools();

  Engine engine_;
  bool is_pool_;
  Settings settings_;
  Command command_;
  std::vector<properties::PoolDescription> pools_;
  LibrarySurvey libraries_;
  bool fence_seen_ = false;
  std::vector<std::unique_ptr<WorkerProcess>> workers_;
};

// Completes "the engine gave up: ..." for an outcome that is `limit` or `unsupported`.
std::string why_not_judged(const scheduler::Outcome& outcome);

}  // namespace poolcheck::stress
