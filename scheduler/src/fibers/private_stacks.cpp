#include "fibers/private_stacks.hpp"

#include <array>

#include "fibers/layout.hpp"
#include "fibers/race_detector.hpp"

namespace poolcheck::scheduler {
namespace {

struct Window {
  std::uintptr_t begin = 0;  // 0 until it is first opened.
  std::uintptr_t end = 0;
};
constinit std::array<Window, kMaxThreads> windows;

void fill_shadow(std::uintptr_t begin, std::uintptr_t end, Record record) {
  for (std::uintptr_t word = begin; word < end; word += kWord) reset_cell(cell_of(word), record);
}

[[gnu::noinline]] Window new_window(std::uintptr_t stack_top) {
  constexpr std::uintptr_t kWindowBytes = 8 << 10;
  const std::uintptr_t end = stack_top / kWord * kWord;
  fill_shadow(end - kWindowBytes, end, Record::of_private_word());
  return {end - kWindowBytes, end};
}

}  // namespace

void open_private_window(Thread& thread, std::uintptr_t stack_top) {
  if (!run.rules.memory_checks) return;
  Window& window = windows[thread.id];
  if (window.begin == 0) window = new_window(stack_top);
  thread.private_begin = window.begin;
  // Short of its end, so that an access of a word or less that starts inside stays inside.
  thread.private_size =
      window.end - window.begin < kWord ? 0 : window.end - window.begin - kWord + 1;
}

[[gnu::noinline]] void touch_private_word(const Thread& self, std::uintptr_t word) {
  const std::size_t owner = (word - kStacksBegin) / kStackSpan;
  if (owner == self.id) return;
  // What lies above is in the same frame or an older one, and likely to be shared too.
  fill_shadow(word, windows[owner].end, {});
  windows[owner].end = word;
  run.must_run_again = true;
}

void forget_private_windows() { windows = {}; }

}  // namespace poolcheck::scheduler
