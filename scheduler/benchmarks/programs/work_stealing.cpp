// A deque whose owner takes from the back and whose thief takes from the front under a lock. The
// thief checks for an item before it claims one, not after, so both can take the last.
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

constexpr int kItems = 4;

class Deque {
 public:
  void push(int item) {
    const int back = back_;
    items_[back] = item;
    back_ = back + 1;
  }

  int pop() {
    const int back = back_ - 1;
    back_ = back;
    if (front_ <= back) return items_[back];
    const std::lock_guard lock(mutex_);
    if (front_ <= back) return items_[back];
    back_ = back + 1;
    return -1;
  }

  int steal() {
    const std::lock_guard lock(mutex_);
    const int front = front_;
    if (front >= back_) return -1;
    front_ = front + 1;
    return items_[front];
  }

 private:
  std::mutex mutex_;
  std::atomic<int> front_{0};
  std::atomic<int> back_{0};
  std::array<std::atomic<int>, 2 * kItems> items_{};
};

int main() {
  Deque deque;
  std::array<std::atomic<int>, kItems> runs{};
  const auto run = [&](int item) {
    if (item >= 0) ++runs[item];
  };
  std::thread thief([&] {
    run(deque.steal());
    run(deque.steal());
  });
  for (int item = 0; item < kItems; item += 2) {
    deque.push(item);
    deque.push(item + 1);
    run(deque.pop());
  }
  for (int left = 0; left < kItems / 2; ++left) run(deque.pop());
  thief.join();
  for (const std::atomic<int>& count : runs) {
    if (count != 1) return 1;
  }
}
