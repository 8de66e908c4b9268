#include "trial/bench.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <thread>

#include "trial/watch.hpp"

namespace poolcheck::trial {
namespace {

constexpr int kMostWorkers = 512;

Bench* the_bench = nullptr;

}  // namespace

int run_job(int job) {
  the_bench->run(job);
  return job;
}

void* job_pointer(int job) { return &the_bench->jobs.at(job); }

void run_job_at(void* job) {
  run_job(static_cast<int>(static_cast<Bench::JobRecord*>(job) - the_bench->jobs.data()));
}

Answer answer_for_current_exception() {
  const std::type_info& type = *abi::__cxa_current_exception_type();
  if (type == typeid(std::future_error)) return Answer::broken_future;
  if (const char* name = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr)) {
    report("exception", name);
  }
  return Answer::failed_future;
}

void report_deferred_future() { report("deferred", 1); }

Bench::Bench(const Parts& chosen) : parts(chosen) {
  the_bench = this;
  std::thread([this] { serve(); }).detach();
}

void Bench::serve() {
  owner_ = gettid();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !requests_.empty(); });
    const std::function<void()> request = requests_.front();
    lock.unlock();
    request();
    lock.lock();
    requests_.pop_front();
  }
}

bool Bench::ask_owner(std::function<void()> request) {
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back(std::move(request));
  }
  changed_.notify_all();
  return owner_is_free();
}

bool Bench::owner_is_free() {
  std::this_thread::yield();  // Most requests take less time than one sample.
  return eventually([this] {
    const std::lock_guard lock(mutex_);
    return requests_.empty();
  });
}

bool Bench::make(std::size_t workers, std::size_t capacity) {
  setup_ = {workers, capacity, workers, std::chrono::minutes(1)};
  return ask_owner([this] {
    pool_ = parts.making->make(setup_);
    if (parts.starter != nullptr) parts.starter->call(pool_, setup_);
  });
}

bool Bench::call_here(const Offer* member) { return member->call(pool_, setup_); }

bool Bench::call(const Offer* member) {
  return ask_owner([this, member] {
    last_call_threw = false;
    try {
      last_result = call_here(member);
    } catch (...) {
      last_call_threw = true;
    }
  });
}

bool Bench::destroy() {
  return ask_owner([this] { parts.making->destroy(pool_); });
}

void Bench::hand_over(int job) {
  try {
    jobs.at(job).answer = parts.submit->submit(pool_, job);
  } catch (...) {
    jobs.at(job).answer = Answer::refused;
  }
}

const Bench::JobRecord& Bench::submit(std::function<void()> body) {
  const int job = job_count++;
  jobs.at(job).body = std::move(body);
  ask_owner([this, job] { hand_over(job); });
  return jobs.at(job);
}

const Bench::JobRecord& Bench::submit_here() {
  const int job = job_count++;
  hand_over(job);
  return jobs.at(job);
}

const Bench::JobRecord* Bench::occupy_workers(const std::function<void()>& afterwards) {
  for (; busy_workers < kMostWorkers; ++busy_workers) {
    const JobRecord& job = submit([this, afterwards, is_first = busy_workers == 0] {
      if (gettid() == owner_) return;
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return gate_is_open_; });
      lock.unlock();
      if (is_first) afterwards();
    });
    if (!eventually([&] { return job.thread != 0; }) || ran_on_owner(job)) return &job;
  }
  return nullptr;
}

void Bench::open_gate() {
  const std::lock_guard lock(mutex_);
  gate_is_open_ = true;
  changed_.notify_all();
}

int Bench::owners_timed_waits() const { return timed_waits_of(owner_); }

bool Bench::finishes(const JobRecord& job) {
  return eventually([&] { return job.finished.load(); });
}

void Bench::run(int job) {
  JobRecord& record = jobs.at(job);
  record.thread = gettid();
  if (record.body) record.body();
  record.finished = true;
}

}  // namespace poolcheck::trial
