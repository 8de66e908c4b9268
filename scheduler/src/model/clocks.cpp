#include "model/clocks.hpp"

#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>

#include "core/fingerprint.hpp"
#include "core/interpose.hpp"
#include "core/kernel.hpp"
#include "core/plain_access.hpp"
#include "core/timers.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/errors.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr Time kSecond = 1'000'000'000;
constexpr std::int64_t kSecondsToNever = std::int64_t{20} * 365 * 24 * 3600;

// What the clock shows when the program begins.
std::int64_t origin_of(clockid_t clock) {
  const bool is_calendar =
      clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
  return is_calendar ? 1'800'000'000 : 100'000;
}

Time offset_from(Time base, std::int64_t seconds, std::int64_t nanoseconds) {
  if (seconds - (run.program.now - base) / kSecond > kSecondsToNever) return kNever;
  return std::max(run.program.now,
                  base + std::max<std::int64_t>(seconds, -1) * kSecond + nanoseconds);
}

}  // namespace

Time deadline_at(clockid_t clock, const timespec* time) {
  if (time == nullptr) return kNever;
  return offset_from(0, std::max<std::int64_t>(time->tv_sec, 0) - origin_of(clock), time->tv_nsec);
}

Time deadline_after(const timespec* duration) {
  if (duration == nullptr) return kNever;
  return offset_from(run.program.now, duration->tv_sec, duration->tv_nsec);
}

timespec read_clock(Thread& self, clockid_t clock, Site site) {
  spend_turn(self, kAccessesPerTurn / 16, site);
  advance_clock(1000);
  note_observed(self, run.program.now);
  return {origin_of(clock) + run.program.now / kSecond, run.program.now % kSecond};
}

int sleep_on_clock(Thread& self, clockid_t clock, int flags, const timespec& time, Site site) {
  if (!is_valid(time)) return EINVAL;
  sleep_until(
      self, (flags & TIMER_ABSTIME) != 0 ? deadline_at(clock, &time) : deadline_after(&time), site);
  return 0;
}

POOLCHECK_EXPORT int clock_gettime(clockid_t clock, timespec* time) {
  if (current != nullptr) {
    *time = read_clock(*current, clock, POOLCHECK_SITE);
    return 0;
  }
  // The host must keep off the vDSO, whose rdtsc is trapped.
  if (run.slots != 0)
    return through_errno(static_cast<int>(-kernel(SYS_clock_gettime, clock, time)));
  return POOLCHECK_REAL(clock_gettime)(clock, time);
}

POOLCHECK_EXPORT int gettimeofday(timeval* time, void* /*zone*/) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

POOLCHECK_EXPORT time_t time(time_t* result) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  if (result != nullptr) *result = now.tv_sec;
  return now.tv_sec;
}

POOLCHECK_EXPORT int timespec_get(timespec* time, int base) {
  return base == TIME_UTC && ::clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

POOLCHECK_EXPORT clock_t clock() {
  if (current == nullptr) return POOLCHECK_REAL(clock)();
  read_clock(*current, CLOCK_MONOTONIC, POOLCHECK_SITE);
  return run.program.now / (kSecond / CLOCKS_PER_SEC);
}

POOLCHECK_EXPORT int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                     timespec* remaining) {
  if (current == nullptr) return POOLCHECK_REAL(clock_nanosleep)(clock, flags, time, remaining);
  return sleep_on_clock(*current, clock, flags, *time, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int nanosleep(const timespec* duration, timespec* remaining) {
  if (current == nullptr) return POOLCHECK_REAL(nanosleep)(duration, remaining);
  return through_errno(sleep_on_clock(*current, CLOCK_MONOTONIC, 0, *duration, POOLCHECK_SITE));
}

POOLCHECK_EXPORT int usleep(useconds_t microseconds) {
  const timespec duration{microseconds / 1'000'000, microseconds % 1'000'000 * 1000L};
  return ::nanosleep(&duration, nullptr);
}

POOLCHECK_EXPORT unsigned sleep(unsigned seconds) {
  if (current == nullptr) return POOLCHECK_REAL(sleep)(seconds);
  sleep_on_clock(*current, CLOCK_MONOTONIC, 0, {seconds, 0}, POOLCHECK_SITE);
  return 0;
}

POOLCHECK_EXPORT int sched_yield() {
  if (current == nullptr) return POOLCHECK_REAL(sched_yield)();
  simple_step(*current, OperationKind::yield, POOLCHECK_SITE);
  return 0;
}

}  // namespace poolcheck::scheduler
