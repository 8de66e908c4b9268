// Pairs of bugs that end in the same function, or in functions of one name. $BUGS names those that
// it has.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

static bool has(const char* bug) {
  const char* bugs = std::getenv("BUGS");
  return bugs != nullptr && std::strstr(bugs, bug) != nullptr;
}

template <class Here, class There>
static void together(Here here, There there) {
  std::thread thread(there);
  here();
  thread.join();
}

class Mutex {
 public:
  void acquire() { mutex_.lock(); }
  void release() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

struct Pair {
  Mutex left, right;
  void release() {
    left.release();
    right.release();
  }
};
static Pair apple_pair, pear_pair;

static void take(Pair& pair) {
  pair.left.acquire();
  pair.right.acquire();
  pair.release();
}
static void return_apples() {
  apple_pair.right.acquire();
  apple_pair.left.acquire();
  apple_pair.release();
}
static void return_pears() {
  pear_pair.right.acquire();
  pear_pair.left.acquire();
  pear_pair.release();
}

static std::atomic<int> count;
static bool loses_a_count() {
  count = 0;
  const auto add = [] { count = count + 1; };
  together(add, add);
  return count != 2;
}

static void await_apples() {
  while (count != 2) std::this_thread::yield();
}
static void await_pears() {
  while (count < 2) std::this_thread::yield();
}

[[noreturn]] static void check_failed(const char* complaint) {
  std::fprintf(stderr, "%s: %s\n", __FILE__, complaint);
  std::abort();
}

static void throw_through_a_future(const char* complaint) {
  std::async(std::launch::deferred, [=] { throw std::runtime_error(complaint); }).get();
}

alignas(64) static volatile long apples;
alignas(64) static volatile long pears;
static void store(int number) { apples = number; }
static void store(bool flag) { pears = flag ? 1 : 0; }
static void copy_apples() { pears = apples; }
static void eat_pears() { pears = 0; }

int main() {
  if (has("cycle-apples")) together([] { take(apple_pair); }, return_apples);
  if (has("cycle-pears")) together([] { take(pear_pair); }, return_pears);
  if (has("spin-apples") && loses_a_count()) await_apples();
  if (has("spin-pears") && loses_a_count()) await_pears();
  if (has("check-apples") && loses_a_count()) check_failed("too few apples");
  if (has("check-pears") && loses_a_count()) check_failed("too few pears");
  for (const char* bug : {"thrown-apples", "thrown-pears"}) {
    if (has(bug) && loses_a_count()) throw_through_a_future(bug);
  }
  const auto add_apple = [] { apples = apples + 1; };
  const auto add_pear = [] { pears = pears + 1; };
  if (has("lambda-apples")) together(add_apple, add_apple);
  if (has("lambda-pears")) together(add_pear, add_pear);
  if (has("overload-apples")) together([] { store(1); }, [] { store(1); });
  if (has("overload-pears")) together([] { store(true); }, [] { store(true); });
  if (has("line-apples")) together([] { store(1); }, copy_apples);
  if (has("line-pears")) together(eat_pears, copy_apples);
}
