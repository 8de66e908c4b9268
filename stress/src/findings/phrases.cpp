#include "findings/phrases.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

namespace poolcheck::stress {
namespace {

using scheduler::OperationKind;
using scheduler::StepResult;

// Addresses and packed words say nothing to a reader, and differ from one build to the next.
std::string shown_value(const char* before, std::uint64_t value) {
  constexpr std::uint64_t kLargestShown = 0xffff;
  return value <= kLargestShown ? fmt::format("{}{}", before, value) : "";
}

std::string wake_phrase(const scheduler::Step& step, const std::string& object,
                        const std::string& other) {
  if (step.result == StepResult::timed_out) return "times out on " + object;
  if (step.result == StepResult::spurious) return "wakes unprompted from " + object;
  return "wakes from " + object + (other.empty() ? "" : ", notified by " + other);
}

std::string notify_phrase(const scheduler::Step& step, const std::string& object,
                          const std::string& other) {
  const std::string action =
      (step.operation == OperationKind::notify_all ? "notifies all on " : "notifies ") + object;
  if (step.result == StepResult::unheard) return action + ", but no thread is waiting";
  return other.empty() ? action : action + ", waking " + other;
}

std::string load_phrase(const scheduler::Step& step, const std::string& object) {
  std::string action = "loads " + object + shown_value(": ", step.value);
  if (step.result != StepResult::stale) return action;
  return fmt::format("{} from {}, not step {}'s newer value", action,
                     step.cause == 0 ? "the start" : fmt::format("step {}", step.cause),
                     step.missed);
}

}  // namespace

std::string racy_phrase(scheduler::AccessKind kind, const std::string& variable) {
  return (kind == scheduler::AccessKind::write ? "writes " : "reads ") + variable;
}

std::string announced_phrase(scheduler::AccessKind kind, const std::string& variable) {
  return (kind == scheduler::AccessKind::write ? "has yet to write " : "has yet to read ") +
         variable;
}

std::string step_phrase(const scheduler::Step& step, const std::string& object,
                        const std::string& other) {
  const bool succeeded = step.result == StepResult::ok;
  const auto attempt = [&](const char* done, const char* tried) {
    return (succeeded ? done : "fails to " + std::string(tried)) + ' ' + object;
  };
  switch (step.operation) {
    case OperationKind::start: return "starts";
    case OperationKind::spawn:
      return other.empty() ? "fails to create a thread" : "creates " + other;
    case OperationKind::join:
      return (succeeded ? "joins " : "fails to join ") + (other.empty() ? "a thread" : other);
    case OperationKind::exit: return "ends";
    case OperationKind::exit_program: return "ends the program";
    case OperationKind::lock:
    case OperationKind::try_lock: return attempt("locks", "lock");
    case OperationKind::unlock: return "unlocks " + object;
    case OperationKind::read_lock: return attempt("read-locks", "read-lock");
    case OperationKind::wait:
      return step.result == StepResult::failed ? "finds " + object + " changed, and does not wait"
                                               : "waits on " + object;
    case OperationKind::wake: return wake_phrase(step, object, other);
    case OperationKind::notify_one:
    case OperationKind::notify_all: return notify_phrase(step, object, other);
    case OperationKind::acquire: return attempt("acquires", "acquire");
    case OperationKind::post: return "releases " + object;
    case OperationKind::once: return "passes " + object;
    case OperationKind::destroy: return "destroys " + object;
    case OperationKind::load: return load_phrase(step, object);
    case OperationKind::store: return "sets " + object + shown_value(" to ", step.value);
    case OperationKind::update:
      return attempt("updates", "update") +
             (step.result == StepResult::spurious ? ", for no reason" : "");
    case OperationKind::fence: return "passes a fence";
    case OperationKind::yield: return "yields";
    case OperationKind::sleep: return "sleeps";
    case OperationKind::spin: return "spins";
    case OperationKind::access:
      if (step.access == scheduler::AccessKind::none) break;
      return racy_phrase(step.access, object);
    case OperationKind::harness: break;
  }
  return "goes on";
}

std::string wait_phrase(const scheduler::ThreadEnd& thread, const std::string& object,
                        const std::string& other) {
  if (!thread.blocked) return "keeps running, and gets nowhere";
  switch (thread.operation) {
    case OperationKind::join:
      return "waits for " + (other.empty() ? "a thread" : other) + " to end";
    case OperationKind::lock:
    case OperationKind::read_lock:
    case OperationKind::once:
      return "waits for " + object + (other.empty() ? "" : ", which " + other + " holds");
    case OperationKind::destroy:
      return "waits to destroy " + object + (other.empty() ? "" : ", on which " + other + " waits");
    case OperationKind::acquire: return "waits for " + object + " to be released";
    case OperationKind::sleep: return "keeps sleeping and waking, and gets nowhere";
    case OperationKind::harness: return "waits in the scenario, outside the pool";
    default: break;
  }
  if (thread.object_kind == scheduler::ObjectKind::harness) {
    return "waits in the scenario, outside the pool";
  }
  if (thread.object_kind == scheduler::ObjectKind::barrier) return "waits at " + object;
  return object.empty() ? "is blocked" : "waits for a notify on " + object;
}

std::string access_phrase(const scheduler::Access& access, const std::string& object) {
  using scheduler::AccessKind;
  if (!object.empty()) return (access.kind == AccessKind::free ? "destroys " : "uses ") + object;
  const std::string bytes = access.size == 1 ? "1 byte" : fmt::format("{} bytes", access.size);
  switch (access.kind) {
    case AccessKind::read: return "reads " + bytes;
    case AccessKind::write: return "writes " + bytes;
    case AccessKind::atomic_read: return "atomically reads " + bytes;
    case AccessKind::atomic_write: return "atomically writes " + bytes;
    case AccessKind::free: return kFreePhrase;
    case AccessKind::none: break;
  }
  return "uses it";
}

std::string crash_phrase(const scheduler::Outcome& outcome) {
  const std::string detail = outcome.detail.data();
  if (outcome.ending == scheduler::Ending::exited) {
    return fmt::format("exits with status {}", outcome.status);
  }
  if (outcome.ending == scheduler::Ending::out_of_memory) return "runs out of memory";
  if (outcome.status == 0) return "goes wrong: " + detail;
  const std::string remark = detail.empty() ? "" : ": " + detail;
  if (outcome.status == SIGABRT) return "aborts" + remark;
  const char* signal = sigabbrev_np(outcome.status);
  return fmt::format("crashes with SIG{}{}", signal != nullptr ? signal : "NAL", remark);
}

}  // namespace poolcheck::stress
