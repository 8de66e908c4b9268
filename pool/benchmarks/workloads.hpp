// The work that every pool is given. A pool derives from Peer and replaces what it does natively.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <ctime>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "hogs.hpp"
#include "registry.hpp"

namespace poolcheck::pool::bench {

using Clock = std::chrono::steady_clock;

// Every pool's tasks end by counting down one of these, so that all are waited for alike.
class Countdown {
 public:
  explicit Countdown(int count) : left_(count) {}

  void count() {
    if (left_.fetch_sub(1) != 1) return;
    const std::lock_guard lock(mutex_);
    done_ = true;
    finished_.notify_one();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [this] { return done_; });
  }

 private:
  alignas(128) std::atomic<int> left_;
  alignas(128) std::mutex mutex_;
  std::condition_variable finished_;
  bool done_ = false;
};

// What users add to a pool that has only post(): futures, a bound and a parallel loop.
template <class Pool>
class Peer {
 public:
  template <class F>
  auto submit(F task) {
    // Some pools take only copyable tasks.
    auto shared = std::make_shared<std::packaged_task<int()>>(task);
    auto future = shared->get_future();
    self().post([shared] { (*shared)(); });
    return future;
  }

  template <class F>
  void post_bounded(F task) {
    {
      std::unique_lock lock(mutex_);
      room_.wait(lock, [this] { return queued_ < kBound; });
      ++queued_;
    }
    self().post([this, task] {
      {
        const std::lock_guard lock(mutex_);
        --queued_;
      }
      room_.notify_one();
      task();
    });
  }

  template <class Body>
  void loop(int count, std::size_t workers, Body body) {
    const int chunks = static_cast<int>(workers) * 16;
    Countdown done(chunks);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      self().post([&, chunk] {
        for (int i = count * chunk / chunks; i < count * (chunk + 1) / chunks; ++i) body(i);
        done.count();
      });
    }
    done.wait();
  }

  static constexpr std::size_t kBound = 64;

 private:
  Pool& self() { return static_cast<Pool&>(*this); }

  std::mutex mutex_;
  std::condition_variable room_;
  std::size_t queued_ = 0;
};

// A chain of dependent operations, four cycles a step.
inline void burn(int steps) {
  std::uint64_t value = 1;
  for (int i = 0; i < steps; ++i) {
    value = value * 6364136223846793005U + 1;
    asm volatile("" : "+r"(value));
  }
}

template <class Work>
double seconds_each(int units, Work work) {
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count() / units;
}

inline void require(bool holds) {
  if (!holds) throw std::logic_error("a pool gave a wrong answer");
}

// `post` is given each task, which burns `steps`.
template <class Post>
double flood(int producers, int tasks, int steps, Post post) {
  Countdown done(tasks);
  const auto produce = [&] {
    for (int i = 0; i < tasks / producers; ++i) {
      post([&done, steps] {
        burn(steps);
        done.count();
      });
    }
  };
  return seconds_each(tasks, [&] {
    std::vector<std::jthread> others;
    for (int i = 1; i < producers; ++i) others.emplace_back(produce);
    produce();
    done.wait();
  });
}

template <class Pool>
double futures(Pool& pool, int batches, int batch) {
  const auto task = [] { return 1; };
  std::vector<decltype(pool.submit(task))> pending;
  int sum = 0;
  const double seconds = seconds_each(batches * batch, [&] {
    for (int round = 0; round < batches; ++round) {
      for (int i = 0; i < batch; ++i) pending.push_back(pool.submit(task));
      for (auto& future : pending) sum += future.get();
      pending.clear();
    }
  });
  require(sum == batches * batch);
  return seconds;
}

// The median time from a post to the task's start, on a pool that has been left alone.
template <class Pool>
double wake_up(Pool& pool) {
  std::vector<double> delays(41);
  for (double& delay : delays) {
    // A worker that yields before it sleeps would otherwise stay awake behind the busy threads.
    Hogs::rest(std::chrono::milliseconds(2));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    Countdown done(1);
    pool.post([&, posted = Clock::now()] {
      delay = std::chrono::duration<double>(Clock::now() - posted).count();
      done.count();
    });
    done.wait();
  }
  std::sort(delays.begin(), delays.end());
  return delays[delays.size() / 2];
}

inline double cpu_while_idle() {
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// Starts the workers of a pool that starts them lazily.
template <class Pool>
void warm_up(Pool& pool) {
  flood(1, 256, 1000, [&](auto task) { pool.post(task); });
}

// `work` gets a fresh, warm pool.
template <class Pool, class Work>
void add_work(const char* work_name, const char* pool_name, Work work) {
  add(work_name, pool_name, [work](std::size_t workers) {
    Pool pool(workers);
    warm_up(pool);
    return work(pool, workers);
  });
}

template <class Pool>
void add_bounded(const char* name) {
  add_work<Pool>("blocking-64", name, [](Pool& pool, std::size_t /*workers*/) {
    return flood(1, 10'000, 0, [&](auto task) { pool.post_bounded(task); });
  });
}

// `fibonacci` offers a fork at every level.
template <class Pool, class Fibonacci>
void add_fork_join(const char* work_name, const char* name, Fibonacci fibonacci) {
  add_work<Pool>(work_name, name, [fibonacci](Pool& pool, std::size_t /*workers*/) {
    constexpr int kForks = 196'417;
    return seconds_each(kForks, [&] { require(fibonacci(pool, 26) == 121'393); });
  });
}

inline constexpr int kLargestFlood = 100'000;

template <class Pool>
void add_floods(const char* name) {
  const auto add_flood = [name](const char* work, int producers, int tasks, int steps) {
    add_work<Pool>(work, name, [=](Pool& pool, std::size_t /*workers*/) {
      return flood(producers, tasks, steps, [&](auto task) { pool.post(task); });
    });
  };
  add_flood("empty-1-producer", 1, kLargestFlood, 0);
  add_flood("empty-4-producers", 4, kLargestFlood, 0);
  add_flood("microsecond-tasks", 1, 20'000, 800);
}

template <class Pool>
void add_common(const char* name) {
  add_floods<Pool>(name);
  add_work<Pool>("future-batches", name,
                 [](Pool& pool, std::size_t /*workers*/) { return futures(pool, 40, 500); });
  add_work<Pool>("submit-and-get", name,
                 [](Pool& pool, std::size_t /*workers*/) { return futures(pool, 3000, 1); });
  add_work<Pool>("uneven-loop", name, [](Pool& pool, std::size_t workers) {
    constexpr int kLoops = 5;
    constexpr int kLength = 2000;
    return seconds_each(kLoops * kLength, [&] {
      for (int i = 0; i < kLoops; ++i) pool.loop(kLength, workers, [](int n) { burn(2 * n); });
    });
  });
  add_work<Pool>("wake-up", name,
                 [](Pool& pool, std::size_t /*workers*/) { return wake_up(pool); });
}

}  // namespace poolcheck::pool::bench
