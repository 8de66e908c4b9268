#include "trial/experiments.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <thread>

#include "trial/protocol.hpp"
#include "trial/watch.hpp"

namespace poolcheck::trial {
namespace {

using JobRecord = Bench::JobRecord;

constexpr std::size_t kRoomyCapacity = 64;
constexpr int kOwnThreads = 2;  // The watcher and the owner.
constexpr int kMostQueued = 300;

// A thread that has been joined may still be listed for a moment.
bool workers_are_gone() {
  return eventually([] { return thread_count() <= kOwnThreads; });
}

void report_fate(const Bench& bench, const JobRecord& job) {
  if (!job.answer) return report("fate", "blocked");
  if (job.answer == Answer::refused) return report("fate", "refused");
  if (job.answer == Answer::failed_future) return report("fate", "failed");
  if (job.answer == Answer::broken_future) return report("fate", "broken");
  if (!Bench::finishes(job)) return report("fate", "lost");
  report("fate", bench.ran_on_owner(job) ? "inline" : "ran");
}

void one_job(Bench& bench) {
  if (bench.make(2, kRoomyCapacity)) report_fate(bench, bench.submit());
}

void width(Bench& bench) {
  if (!bench.make(kWidthWorkers, kRoomyCapacity)) return;
  report("threads", thread_count() - kOwnThreads);
  bench.occupy_workers();
  report("busy", bench.busy_workers);
}

// Whether jobs get past a worker that is stuck.
void overtaking(Bench& bench) {
  if (!bench.make(2, kRoomyCapacity)) return;
  const JobRecord& stuck = bench.submit([] { pause(); });
  eventually([&] { return stuck.thread != 0; });
  bool all_ran = true;
  for (int job = 0; job < 4 && all_ran; ++job) all_ran = Bench::finishes(bench.submit());
  report("overtaken", all_ran);
}

void overflow(Bench& bench) {
  if (!bench.make(1, kOverflowCapacity)) return;
  const JobRecord* const first = bench.occupy_workers();
  if (first == nullptr) return;
  const int timed_waits = bench.owners_timed_waits();
  const JobRecord* last = first;
  int queued = 0;
  while (last->answer == Answer::accepted && !bench.ran_on_owner(*last)) {
    if (++queued == kMostQueued) break;
    last = &bench.submit();
  }
  if (queued < kMostQueued) {
    report("queued", queued);
    report("timed", bench.owners_timed_waits() > timed_waits);
    return report_fate(bench, *last);
  }
  bench.open_gate();
  const auto finished = [&] {
    return std::count_if(first, last + 1, [](const JobRecord& job) { return job.finished.load(); });
  };
  eventually([&] { return finished() == kMostQueued; });
  report("queued", static_cast<int>(finished()));
  report("fate", finished() == kMostQueued ? "ran" : last->finished ? "displaced" : "lost");
}

// Calls the first member, or else the destructor, with every worker busy and jobs in the queue.
void backlog(Bench& bench) {
  if (!bench.make(1, kRoomyCapacity)) return;
  const JobRecord* const first = bench.occupy_workers();
  if (first == nullptr || !first->answer) return;
  const JobRecord& last = first->answer == Answer::accepted ? bench.submit() : *first;
  const bool has_backlog = last.answer == Answer::accepted;
  const Offer* const member = bench.parts.first;
  const int timed_waits = bench.owners_timed_waits();
  report("blocks", !(member != nullptr ? bench.call(member) : bench.destroy()));
  report("timed", bench.owners_timed_waits() > timed_waits);
  report("helps", bench.ran_on_owner(*first) && has_backlog);
  bench.open_gate();
  if (!bench.owner_is_free()) return report("returns", 0);
  report("returns", 1);
  report("runs", !has_backlog || (Bench::finishes(*first) && Bench::finishes(last)));
  if (member == nullptr) return;

  const JobRecord& later = bench.submit();
  report_fate(bench, later);
  const auto same_thread = [&](const JobRecord& job) { return job.thread == later.thread; };
  report("new_workers", later.finished && std::none_of(bench.jobs.cbegin(), first, same_thread));
}

// Destroys an idle pool, after calling the first member if there is one.
void ending(Bench& bench) {
  if (!bench.make(2, kRoomyCapacity) || !Bench::finishes(bench.submit())) return;
  eventually([] { return false; });  // Lets the workers go to sleep.
  if (bench.parts.first != nullptr && !bench.call(bench.parts.first)) return;
  if (bench.destroy()) report("gone", workers_are_gone());
}

// The only worker submits a job once the destructor has begun.
void late_child(Bench& bench) {
  static std::atomic<const JobRecord*> child{nullptr};
  if (!bench.make(1, kRoomyCapacity)) return;
  bench.occupy_workers([&] { child = &bench.submit_here(); });
  if (bench.destroy()) return;
  bench.open_gate();
  if (eventually([] { return child != nullptr; })) report_fate(bench, *child);
}

// The first member, if there is one, waits for idle.
void throwing(Bench& bench) {
  if (!bench.make(1, kRoomyCapacity)) return;
  bench.submit([] { throw std::runtime_error("from a task"); });
  eventually([] { return false; });
  if (bench.parts.first != nullptr && !bench.call(bench.parts.first)) return report("stuck", 1);
  report("rethrown", bench.last_call_threw);
  report_fate(bench, bench.submit());
}

// Whether the first member waits when a thread other than the pool's maker calls it.
void foreign_wait(Bench& bench) {
  static std::atomic<bool> returned{false};
  if (!bench.make(1, kRoomyCapacity)) return;
  bench.occupy_workers();
  std::thread([&] {
    bench.call_here(bench.parts.first);
    returned = true;
  }).detach();
  report("blocks", !eventually([] { return returned.load(); }));
}

void timed_wait(Bench& bench) {
  if (!bench.make(1, kRoomyCapacity) || !bench.call(bench.parts.first)) return;
  report("when_idle", bench.last_result);
  bench.occupy_workers();
  if (bench.call(bench.parts.first)) report("when_busy", bench.last_result);
}

// The first member pauses. The second waits for idle; without it, the destructor does.
void pausing(Bench& bench) {
  if (!bench.make(1, kRoomyCapacity) || !bench.call(bench.parts.first)) return;
  const JobRecord& job = bench.submit();
  if (job.answer != Answer::accepted) return report_fate(bench, job);
  const bool returns =
      bench.parts.second != nullptr ? bench.call(bench.parts.second) : bench.destroy();
  report("skips", returns && !job.finished);
}

}  // namespace

void run_experiment(const std::string& name, Bench& bench) {
  const std::map<std::string, void (*)(Bench&)> experiments = {
      {"one_job", one_job},       {"width", width},       {"overtaking", overtaking},
      {"overflow", overflow},     {"backlog", backlog},   {"ending", ending},
      {"late_child", late_child}, {"throwing", throwing}, {"foreign_wait", foreign_wait},
      {"timed_wait", timed_wait}, {"pausing", pausing},
  };
  experiments.at(name)(bench);
}

}  // namespace poolcheck::trial
