#include "poolcheck/faults/injector.hpp"

#include <atomic>
#include <cstdlib>
#include <utility>

namespace poolcheck::faults {
namespace {

struct Injection {
  Plan plan;
  Listener listener{};
  std::atomic<std::uint32_t> threads{0};
  std::atomic<std::uint32_t> allocations{0};
  std::atomic<std::uint32_t> stall_candidates{0};
  std::atomic<std::uint32_t> stalls{0};
};
Injection injection;

[[gnu::tls_model("initial-exec")]] thread_local bool starting_exempt_thread = false;
[[gnu::tls_model("initial-exec")]] thread_local bool allocation_window_open = false;

bool allow_unless_nth(std::atomic<std::uint32_t>& count, std::uint32_t nth, Kind kind) {
  if (++count != nth) return true;
  injection.listener.fired(kind);
  return false;
}

bool allow_thread() {
  return starting_exempt_thread ||
         allow_unless_nth(injection.threads, injection.plan.failed_thread, Kind::thread_create);
}

bool allow_allocation() {
  return !allocation_window_open ||
         allow_unless_nth(injection.allocations, injection.plan.failed_allocation, Kind::alloc);
}

void begin_stall(Kind kind) {
  ++injection.stalls;
  injection.listener.fired(kind);
}

void end_stall_after(std::chrono::nanoseconds quiet) {
  scheduler::settle(quiet);
  injection.listener.stall_ended();
  --injection.stalls;
}

void stall_if_chosen(void* /*unused*/) {
  if (++injection.stall_candidates != injection.plan.stalled_worker) return;
  begin_stall(Kind::stall);
  end_stall_after(kStallTime);
}

void arm_stall() {
  scheduler::interrupt_after(injection.plan.stall_before, stall_if_chosen, nullptr);
}

void let_closer_in(void* closer) {
  begin_stall(Kind::close_race);
  scheduler::raise(*static_cast<scheduler::Signal*>(closer));
  end_stall_after({});
}

}  // namespace

void inject(const Plan& plan, const Listener& listener) {
  injection.plan = plan;
  injection.listener = listener;
  for (auto* count : {&injection.threads, &injection.allocations, &injection.stall_candidates,
                      &injection.stalls}) {
    count->store(0, std::memory_order_relaxed);
  }
  scheduler::Hooks hooks;
  if (plan.failed_thread != 0) hooks.allow_thread = allow_thread;
  if (plan.failed_allocation != 0) hooks.allow_allocation = allow_allocation;
  if (plan.stalled_worker != 0) hooks.thread_started = arm_stall;
  scheduler::set_hooks(hooks);
}

bool stalling() { return injection.stalls != 0; }

pthread_t start_exempt_thread(void* (*body)(void*), void* argument) {
  pthread_t thread{};
  starting_exempt_thread = true;
  const int error = pthread_create(&thread, nullptr, body, argument);
  starting_exempt_thread = false;
  if (error != 0) std::abort();
  return thread;
}

void exempt_from_stall() { scheduler::interrupt_after(0, nullptr, nullptr); }

AllocationWindow::AllocationWindow(bool open)
    : was_open_(std::exchange(allocation_window_open, open)) {}

AllocationWindow::~AllocationWindow() { allocation_window_open = was_open_; }

CloseRace::CloseRace(std::uint32_t before, scheduler::Signal& closer) : closer_(closer) {
  scheduler::interrupt_after(before, let_closer_in, &closer);
}

CloseRace::~CloseRace() {
  scheduler::interrupt_after(0, nullptr, nullptr);
  scheduler::raise(closer_);
}

}  // namespace poolcheck::faults
