// Pairs of bugs that end in the same function, or in functions of one name. $BUGS names those that
// it has.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>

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

static std::unordered_map<int, int> apple_prices, pear_prices;
static void clear_apples() { apple_prices.rehash(100); }
static void clear_pears() { pear_prices.rehash(100); }

#define REQUIRE(condition) \
  if (!(condition)) std::fputs("Not so: " #condition "\n", stderr), std::abort()

int main() {
  if (has("library-apples")) together(clear_apples, clear_apples);
  if (has("library-pears")) together(clear_pears, clear_pears);
  if (has("macro-apples") && loses_a_count()) REQUIRE(apples > 0);
  if (has("macro-pears") && loses_a_count()) REQUIRE(pears > 0);
  if (has("built") && loses_a_count()) throw std::runtime_error(std::string("lost: ") + "all");
  if (has("cycle-apples")) together([] { take(apple_pair); }, return_apples);
  if (has("cycle-pears")) together([] { take(pear_pair); }, return_pears);
  if (has("spin-apples") && loses_a_count()) await_apples();
  if (has("spin-pears") && loses_a_count()) await_pears();
  if (has("check-apples") && loses_a_count()) check_failed("too few apples");
  if (has("check-pears") && loses_a_count()) check_failed("too few pears");
  for (const char* bug : {"thrown-apples", "thrown-pears"}) {
    if (has(bug) && loses_a_count()) throw_through_a_future(bug);
  }
  // clang-format off
  const std::array<void (*)(), 2> adders = {
    [] {
      apples = apples + 1;
    },
    [] {
      pears = pears + 1;
    }};
  // clang-format on
  if (has("lambda-apples")) together(adders[0], adders[0]);
  if (has("lambda-pears")) together(adders[1], adders[1]);
  if (has("overload-apples")) together([] { store(1); }, [] { store(1); });
  if (has("overload-pears")) together([] { store(true); }, [] { store(true); });
  if (has("line-apples")) together([] { store(1); }, copy_apples);
  if (has("line-pears")) together(eat_pears, copy_apples);
}
