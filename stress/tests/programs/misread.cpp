// Correct code that ThreadSanitizer, left to itself, reports. The argument chooses which.
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace {

alignas(64) long shared = 0;

void throw_through_a_future() {
  std::promise<void> promise;
  std::future<void> future = promise.get_future();
  std::thread thrower([promise = std::move(promise)]() mutable {
    promise.set_exception(std::make_exception_ptr(std::runtime_error("thrown")));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));  // So that it is the last owner.
  });
  try {
    future.get();
  } catch (const std::exception& error) {
    shared = static_cast<unsigned char>(*error.what());
  }
  thrower.join();
}

void share_a_timed_mutex() {
  std::timed_mutex mutex;
  const auto add = [&] {
    const std::unique_lock lock(mutex, std::chrono::hours(1));
    ++shared;
  };
  const std::jthread first(add), second(add);
}

void publish_through_fences() {
  std::atomic<bool> ready = false;
  const std::jthread writer([&] {
    ++shared;
    std::atomic_thread_fence(std::memory_order_release);
    ready.store(true, std::memory_order_relaxed);
  });
  while (!ready.load(std::memory_order_relaxed)) std::this_thread::yield();
  std::atomic_thread_fence(std::memory_order_acquire);
  ++shared;
}

}  // namespace

int main(int count, char** words) {
  if (count > 1 && std::string_view(words[1]) == "fences") {
    publish_through_fences();
  } else {
    throw_through_a_future();
    share_a_timed_mutex();
  }
}
