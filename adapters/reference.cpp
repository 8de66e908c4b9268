// The reference pool, in every policy and mode that the contract can express.
#include <chrono>
#include <cstddef>
#include <stop_token>
#include <utility>

#include "poolcheck/adapter.hpp"
#include "poolcheck/thread_pool.hpp"

namespace {

using poolcheck::Contract;
using poolcheck::Overflow;
using poolcheck::PoolOptions;
using poolcheck::Setup;
using poolcheck::Task;
using poolcheck::WhenFull;

enum class Mode {
  usual,    // Every default: the ring, the full spin, and tasks that take no token.
  ring,     // The lock-free queue.
  lanes,    // The locked queue, with priorities, tenants and bytes all switched on.
  elastic,  // The ring, with a lazy start, growth and expiry.
  handler,  // The policy is on_full's answer.
  own,      // The policy is each task's own.
  region,   // Every task runs in a BlockingRegion, so workers stand in and leave.
};

constexpr Contract contract_for(WhenFull when_full, Mode mode, bool futures) {
  return {.when_full = when_full,
          .on_throw = poolcheck::OnThrow::contained,
          .fifo = true,
          .elastic = mode == Mode::elastic || mode == Mode::region,
          .concurrent_close = true,
          .nested_wait = futures,
          .destroy_from_task = true,
          .reentrant_captures = true};
}

Overflow policy_for(WhenFull when_full, Mode mode) {
  switch (when_full) {
    case WhenFull::rejects: return Overflow::reject;
    // Among equal priorities the newest is the lowest.
    case WhenFull::drops_newest:
      return mode == Mode::lanes ? Overflow::drop_lowest : Overflow::drop_newest;
    case WhenFull::drops_oldest: return Overflow::drop_oldest;
    case WhenFull::caller_runs: return Overflow::caller_runs;
    default: return Overflow::block;
  }
}

PoolOptions options_for(const Setup& setup, WhenFull when_full, Mode mode) {
  PoolOptions options{.workers = setup.workers,
                      .capacity = setup.capacity,
                      .when_full = policy_for(when_full, mode),
                      .on_error = [](const std::exception_ptr& /*expected*/) {}};
  // A longer spin mostly repeats the same steps.
  if (mode != Mode::usual) options.spin = 1;
  if (when_full == WhenFull::unbounded) options.capacity = poolcheck::kUnbounded;
  if (mode == Mode::elastic) {
    options.max_workers = setup.max_workers;
    options.keep_alive = setup.keep_alive;
    options.lazy_start = true;
  } else if (mode == Mode::lanes) {
    options.order = poolcheck::QueueOrder::priority;
    options.tenant_quota = options.capacity;
    options.max_bytes = setup.capacity;
    options.on_dropped = [](poolcheck::DeadLetter /*letter*/) {};
  } else if (mode == Mode::region) {
    options.max_stand_ins = setup.max_workers - setup.workers;
  } else if (mode == Mode::handler) {
    options.on_full = [policy = options.when_full](const auto& /*lack*/, const auto& /*task*/) {
      return policy;
    };
  }
  // The pool's own policy would break the contract, so it shows if that is used after all.
  if (mode == Mode::handler || mode == Mode::own) options.when_full = Overflow::drop_newest;
  return options;
}

class Lifecycle {
 public:
  explicit Lifecycle(PoolOptions options) : pool_(std::move(options)) {}

  void drain() { pool_.drain(); }
  void cancel() { pool_.cancel(); }
  void close() { pool_.close(); }
  void wait_idle() { pool_.wait_idle(); }
  bool wait_idle_for(std::chrono::milliseconds timeout) { return pool_.wait_idle_for(timeout); }
  void purge() { pool_.purge(); }
  void pause() { pool_.pause(); }
  void resume() { pool_.resume(); }
  void resize(std::size_t workers) { pool_.resize(workers); }

  poolcheck::Stats stats() const {
    const poolcheck::PoolStats stats = pool_.stats();
    const auto count = [](std::uint64_t value) { return static_cast<long long>(value); };
    return {.submitted = count(stats.submitted),
            .completed = count(stats.completed),
            .failed = count(stats.failed),
            .cancelled = count(stats.cancelled),
            .refused = count(stats.refused),
            .dropped = count(stats.dropped),
            .queued = count(stats.queue.size),
            .active = count(stats.active)};
  }

 protected:
  poolcheck::ThreadPool pool_;
};

template <WhenFull Policy, Mode Kind, bool Futures>
class Reference : public Lifecycle {
 public:
  static constexpr Contract contract = contract_for(Policy, Kind, Futures);

  explicit Reference(const Setup& setup) : Lifecycle(options_for(setup, Policy, Kind)) {}

  auto submit(Task task) {
    if constexpr (Kind == Mode::usual) {
      return send([task = std::move(task)] { return task(); }, {});
    } else {
      return send(std::move(task), {});
    }
  }
  auto submit(Task task, const std::stop_token& stop) {
    return send(std::move(task), {.stop = stop});
  }
  auto submit_for(Task task, std::chrono::milliseconds timeout) {
    return send(std::move(task), {.timeout = timeout});
  }

 private:
  template <class Callable>
  auto send(Callable task, poolcheck::TaskOptions options) {
    options.detached = true;  // The contract has no word for a stop that passes to children.
    if (Kind == Mode::own) options.when_full = policy_for(Policy, Kind);
    if constexpr (Kind == Mode::region) {
      return offer(options, [task = std::move(task)](const std::stop_token& stop) {
        const poolcheck::BlockingRegion region;
        return task(stop);
      });
    } else {
      return offer(options, std::move(task));
    }
  }

  template <class Callable>
  auto offer(const poolcheck::TaskOptions& options, Callable task) {
    if constexpr (Futures) {
      return pool_.submit(options, std::move(task));
    } else {
      pool_.post(options, std::move(task));
    }
  }
};

template <WhenFull Policy, Mode Kind = Mode::ring>
using Submits = Reference<Policy, Kind, true>;
template <WhenFull Policy, Mode Kind = Mode::ring>
using Posts = Reference<Policy, Kind, false>;

}  // namespace

POOLCHECK_NAMED_POOL("defaults", Submits<WhenFull::blocks, Mode::usual>);
POOLCHECK_NAMED_POOL("block", Submits<WhenFull::blocks>);
POOLCHECK_NAMED_POOL("block, posted", Posts<WhenFull::blocks>);
POOLCHECK_NAMED_POOL("block, lanes", Submits<WhenFull::blocks, Mode::lanes>);
POOLCHECK_NAMED_POOL("block, elastic", Submits<WhenFull::blocks, Mode::elastic>);
POOLCHECK_NAMED_POOL("reject", Submits<WhenFull::rejects>);
POOLCHECK_NAMED_POOL("reject, posted", Posts<WhenFull::rejects>);
POOLCHECK_NAMED_POOL("reject, elastic", Posts<WhenFull::rejects, Mode::elastic>);
POOLCHECK_NAMED_POOL("drop newest", Submits<WhenFull::drops_newest>);
POOLCHECK_NAMED_POOL("drop oldest", Submits<WhenFull::drops_oldest>);
POOLCHECK_NAMED_POOL("drop oldest, lanes", Posts<WhenFull::drops_oldest, Mode::lanes>);
POOLCHECK_NAMED_POOL("drop lowest, lanes", Submits<WhenFull::drops_newest, Mode::lanes>);
POOLCHECK_NAMED_POOL("caller runs", Submits<WhenFull::caller_runs>);
POOLCHECK_NAMED_POOL("unbounded, posted", Posts<WhenFull::unbounded>);
POOLCHECK_NAMED_POOL("block, handler", Submits<WhenFull::blocks, Mode::handler>);
POOLCHECK_NAMED_POOL("caller runs, handler", Posts<WhenFull::caller_runs, Mode::handler>);
POOLCHECK_NAMED_POOL("reject, per task", Submits<WhenFull::rejects, Mode::own>);
POOLCHECK_NAMED_POOL("block, regions", Submits<WhenFull::blocks, Mode::region>);
