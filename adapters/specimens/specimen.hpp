// What the specimens share. Each pool in this folder is correct until it is constructed with one of
// its file's bugs, so `has(Bug::...)` marks the only difference between a specimen and its twin.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <poolcheck/adapter.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace specimens {

using poolcheck::Contract;
using poolcheck::Setup;
using poolcheck::Task;
using Lock = std::unique_lock<std::mutex>;

template <class Bug>
class Flawed {
 protected:
  explicit Flawed(Bug bug) : bug_(bug) {}
  bool has(Bug bug) const { return bug_ == bug; }

 private:
  const Bug bug_;
};

// Worker threads, for the pools whose bugs are not about starting them.
class Crew {
 public:
  // Calls `work(index)` on each. If one cannot be created, calls `stop`, joins the rest and throws.
  void start(std::size_t count, const std::function<void(std::size_t)>& work,
             const std::function<void()>& stop) {
    try {
      for (std::size_t index = 0; index < count; ++index) threads_.emplace_back(work, index);
    } catch (...) {
      stop();
      join();
      throw;
    }
  }

  void join() {
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

  std::vector<std::thread>& threads() { return threads_; }

 private:
  std::vector<std::thread> threads_;
};

// The state of an ordinary mutex pool, and the parts of it that a specimen usually gets right.
template <class Bug, class Job = Task>
class MutexPool : public Flawed<Bug> {
 protected:
  using Flawed<Bug>::Flawed;

  // The last thing that a constructor does.
  void start(const Setup& setup, const std::function<void()>& work) {
    crew_.start(
        setup.workers, [work](std::size_t /*index*/) { work(); }, [this] { request_stop(); });
  }

  // False once the pool is stopping.
  bool push(Job job) {
    const Lock lock(mutex_);
    if (stopping_) return false;
    queue_.push_back(std::move(job));
    work_ready_.notify_one();
    return true;
  }

  // False once the pool is stopping and the queue is empty.
  bool await_job(Lock& lock) {
    work_ready_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    return !queue_.empty();
  }

  Job pop() {
    Job job = std::move(queue_.front());
    queue_.pop_front();
    return job;
  }

  // Runs and destroys the next job with the lock released.
  void run_next(Lock& lock) {
    {
      Job job = pop();
      lock.unlock();
      job();
    }
    lock.lock();
  }

  void run_until_stopped() {
    Lock lock(mutex_);
    while (await_job(lock)) run_next(lock);
  }

  void request_stop() {
    const Lock lock(mutex_);
    stopping_ = true;
    work_ready_.notify_all();
  }

  void stop_and_join() {
    request_stop();
    crew_.join();
  }

  std::mutex mutex_;  // Guards the queue and the flag, and a derived pool's own state.
  std::condition_variable work_ready_;
  std::deque<Job> queue_;
  bool stopping_ = false;
  Crew crew_;
};

template <class Pool, auto kBug>
struct With : Pool {
  explicit With(const Setup& setup) : Pool(setup, kBug) {}
};

}  // namespace specimens

// The fixed twin is the variant named after the pool, and a specimen the one named after its bug.
// The tests read the invariant from here.
#define TWIN(POOL) POOLCHECK_NAMED_POOL(#POOL, ::specimens::With<POOL, Bug::none>)
#define SPECIMEN(POOL, BUG, INVARIANT) POOLCHECK_NAMED_POOL(#BUG, ::specimens::With<POOL, Bug::BUG>)
