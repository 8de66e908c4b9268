// A lock-free stack of three slots. A taker marks the top slot's link before it swings the top, and
// puts the link back if it loses. Three threads and five preemptions make two of them own one slot.
#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

constexpr int kSlots = 3;
constexpr int kNone = -1;

std::atomic<int> top{0};
std::atomic<int> size{kSlots};
std::array<std::atomic<int>, kSlots> below{1, 2, kNone};
std::array<volatile int, kSlots> owner{};

int take() {
  for (;; std::this_thread::yield()) {
    while (size > 1) {
      const int slot = top;
      const int next = below[slot].exchange(kNone);
      int expected = slot;
      if (next == kNone) {
        std::this_thread::yield();
      } else if (top.compare_exchange_strong(expected, next)) {
        --size;
        return slot;
      } else {
        below[slot] = next;
      }
    }
  }
}

void give_back(int slot) {
  int old_top = top;
  do {
    below[slot] = old_top;
  } while (!top.compare_exchange_strong(old_top, slot));
  ++size;
}

void borrow_twice(int name) {
  for (int round = 0; round < 2; ++round) {
    const int slot = take();
    owner[slot] = name;
    if (owner[slot] != name) std::abort();
    give_back(slot);
  }
}

int main() {
  std::array<std::thread, 3> all;
  for (int name = 0; name < 3; ++name) all[name] = std::thread(borrow_twice, name);
  for (std::thread& thread : all) thread.join();
}
