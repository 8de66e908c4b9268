#include "core/fingerprint.hpp"

namespace poolcheck::scheduler {
namespace {

struct Fingerprint {
  std::uint64_t threads = 0;  // The sum of their parts, so their order does not matter.
  std::uint64_t ordered_events = 0;
  std::uint64_t atomic_writes = 0;  // Also a sum.
};
constinit Fingerprint parts;

void write_through(Thread& self, Object& object) {
  add_to_fingerprint(self, object.history);
  object.history = self.history;
}

}  // namespace

void begin_fingerprint() {
  parts = {};
  run.fingerprinting = run.is_watched = true;
}

std::uint64_t fingerprint() { return mix(parts.threads, run.program.now); }

[[gnu::noinline]] void add_to_fingerprint(Thread& thread, std::uint64_t observed) {
  parts.threads -= thread.history;
  thread.history = mix(thread.history + thread.identity, observed);
  parts.threads += thread.history;
}

[[gnu::noinline]] void add_ordered_event_to_fingerprint(Thread& self) {
  // Such an event may make the stores before it visible to everyone.
  add_to_fingerprint(self,
                     parts.ordered_events + (run.rules.weak_memory ? parts.atomic_writes : 0));
  parts.ordered_events = self.history;
}

[[gnu::noinline]] void add_step_to_fingerprint(Thread& self) {
  const Operation& operation = self.pending;
  if (operation.kind == OperationKind::fence) {
    add_to_fingerprint(self, parts.threads);  // What it orders depends on all that came before.
  } else if (operation.kind == OperationKind::spawn ||
             operation.kind == OperationKind::exit_program) {
    add_ordered_event_to_fingerprint(self);  // Slots are handed out in order.
  } else if (operation.object == &no_object) {
    add_to_fingerprint(self, 0);
  } else if (operation.kind == OperationKind::load) {
    add_to_fingerprint(self, operation.object->history);
  } else {
    write_through(self, *operation.object);
    const ObjectKind kind = operation.object_kind;
    if (kind == ObjectKind::atomic) parts.atomic_writes += self.history;
    if (kind == ObjectKind::condition && operation.kind == OperationKind::wait) {
      write_through(self, *self.mutex_to_retake);
    }
  }
}

}  // namespace poolcheck::scheduler
