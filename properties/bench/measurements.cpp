#include "measurements.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <thread>

#include "subject.hpp"
#include "tasks.hpp"

namespace poolcheck::properties::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kUsualCapacity = 1024;

double microseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

// An adapter need not have a way to wait, so the end of progress is the only general sign.
template <class Count>
std::uint64_t await_standstill(Count count) {
  for (std::uint64_t seen = count();;) {
    std::this_thread::sleep_for(100ms);
    if (const std::uint64_t before = std::exchange(seen, count()); before == seen) return seen;
  }
}

std::uint64_t await_last_task() {
  return await_standstill([] { return tasks().finished(); });
}

// What the process has written to, whichever allocator gave it. Mapped files are left out.
double private_bytes() {
  double resident = 0;
  double shared = 0;
  if (std::FILE* file = std::fopen("/proc/self/statm", "r")) {
    if (std::fscanf(file, "%*f %lf %lf", &resident, &shared) != 2) resident = shared = 0;
    std::fclose(file);
  }
  return (resident - shared) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Submits `count` tasks and waits for them. With `sent`, they are timed.
void run_round(Subject& pool, std::size_t count, Clock::time_point* sent = nullptr) {
  const std::uint64_t goal = tasks().finished() + count;
  for (detail::TaskHandle i = 0; i < count; ++i) {
    if (sent != nullptr) sent[i] = Clock::now();
    pool.insist(sent != nullptr ? kFirstTimedTask + i : kPlainTask);
  }
  pool.prompt();
  tasks().await_finished(goal);
  pool.drop_futures();
}

}  // namespace

Figures measure_speed(const detail::PoolTable& table, const Load& load) {
  tasks().set_work(load.task_length, load.blocking, load.workers);
  Subject pool(table, load.workers, kUsualCapacity, kUsualCapacity);
  run_round(pool, load.workers);

  // A round never exceeds the capacity, so no overflow policy comes into it.
  const auto in_time = static_cast<std::size_t>(load.duration / 8 / (load.task_length + 1us));
  const std::size_t round =
      load.workers * std::clamp<std::size_t>(in_time, 1, kUsualCapacity / load.workers);
  const Clock::time_point start = Clock::now();
  std::size_t done = 0;
  do {
    run_round(pool, round);
    done += round;
  } while (Clock::now() - start < load.duration / 2);
  const double rate = static_cast<double>(done) * 1e6 / microseconds(Clock::now() - start);

  std::vector<Clock::time_point> sent(load.workers);
  std::vector<double> delays;
  do {
    run_round(pool, load.workers, sent.data());
    for (std::size_t i = 0; i < sent.size(); ++i) {
      delays.push_back(microseconds(tasks().start_of(i) - sent[i]));
    }
  } while (Clock::now() - start < load.duration);
  std::sort(delays.begin(), delays.end());
  return {{"tasks_per_second", rate},
          {"latency_p50_us", delays[delays.size() / 2]},
          {"latency_p99_us", delays[delays.size() * 99 / 100]},
          {"latency_samples", delays.size()}};
}

Figures measure_overload(const detail::PoolTable& table) {
  constexpr std::size_t kCapacity = 1 << 16;
  constexpr std::size_t kOffered = 2 * kCapacity;
  // Fewer than this, and the threads' own memory would swamp the tasks'.
  constexpr std::uint64_t kEnoughToWeigh = 10'000;
  struct Progress {
    std::atomic<std::uint64_t> accepted{0};
    std::atomic<std::uint64_t> refused{0};
    std::atomic<bool> stop{false};
  };
  const auto progress = std::make_shared<Progress>();

  // Taken before the pool exists, so that a queue allocated in advance is counted.
  const double bytes_before = private_bytes();
  // The pool has a thread of its own to submit from, since a submit may block for good.
  std::thread([progress, &table] {
    Subject pool(table, 1, kCapacity, 1);
    // Some pools have more workers than they were asked for.
    for (std::uint64_t sent = 1; sent <= 1024 && pool.submit(kEndlessTask); ++sent) {
      pool.drop_futures();
      const Clock::time_point patience = Clock::now() + 30ms;
      while (tasks().held() < sent && Clock::now() < patience) std::this_thread::yield();
      if (tasks().held() < sent) {
        ++progress->accepted;  // No worker was left for it, so it is the first in the queue.
        break;
      }
    }
    for (std::size_t i = progress->accepted; i < kOffered && !progress->stop; ++i) {
      ++(pool.submit(kPlainTask) ? progress->accepted : progress->refused);
      pool.drop_futures();
    }
    while (!progress->stop) std::this_thread::sleep_for(1ms);
    pool.prompt();
  }).detach();

  while (progress->accepted + progress->refused == 0) std::this_thread::sleep_for(1ms);
  const std::uint64_t offered =
      await_standstill([&] { return progress->accepted + progress->refused; });
  const double bytes = private_bytes() - bytes_before;
  const std::uint64_t accepted = progress->accepted;
  const std::uint64_t run_at_once = tasks().finished();
  progress->stop = true;
  tasks().open_gate();
  const std::uint64_t ran = std::clamp(await_last_task(), run_at_once, accepted);

  const std::uint64_t queued = ran - run_at_once;
  Figures figures{{"offered", kOffered},           {"queued", queued},
                  {"refused", offered - accepted}, {"dropped", accepted - ran},
                  {"run_by_caller", run_at_once},  {"held_back", kOffered - offered}};
  if (queued >= kEnoughToWeigh) {
    figures.emplace_back("bytes_per_task", bytes / static_cast<double>(queued));
  }
  return figures;
}

std::vector<Ending> endings_of(const detail::PoolTable& pool) {
  std::vector<Ending> endings{{"drain", pool.drain},
                              {"cancel", pool.cancel},
                              {"shutdown", pool.shutdown},
                              {"close", pool.close},
                              {"purge", pool.purge}};
  std::erase_if(endings, [](const Ending& ending) { return ending.member == nullptr; });
  endings.insert(endings.begin(), {"destructor", nullptr});
  return endings;
}

Figures measure_ending(const detail::PoolTable& table, const Ending& ending) {
  constexpr std::size_t kBacklog = 100;
  tasks().set_work(1ms, true, 0);
  Subject pool(table, 2, kUsualCapacity, kBacklog);
  std::uint64_t accepted = 0;
  for (std::size_t i = 0; i < kBacklog; ++i) accepted += pool.submit(kPlainTask) ? 1 : 0;

  const Clock::time_point start = Clock::now();
  if (ending.member != nullptr) pool.call(ending.member);
  pool.call(table.destroy);
  const Clock::duration took = Clock::now() - start;
  const std::uint64_t in_time = tasks().finished();
  const std::uint64_t ran = await_last_task();
  return {{"accepted", accepted},
          {"run", ran},
          {"lost", accepted - std::min(ran, accepted)},
          {"ended_late", ran - in_time},
          {"unresolved_futures", pool.unresolved_futures()},
          {"milliseconds", microseconds(took) / 1000}};
}

}  // namespace poolcheck::properties::bench
