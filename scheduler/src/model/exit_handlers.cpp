#include "model/exit_handlers.hpp"

#include <link.h>
#include <pthread.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "core/ending.hpp"
#include "core/interpose.hpp"
#include "core/lifecycle.hpp"
#include "core/objects.hpp"
#include "core/ordering.hpp"
#include "core/plain_access.hpp"
#include "core/turns.hpp"
#include "model/threads.hpp"

using MainFunction = int (*)(int, char**, char**);
POOLCHECK_EXPORT int __libc_start_main(MainFunction main, int count, char** arguments,
                                       void (*init)(), void (*fini)(), void (*loader_fini)(),
                                       void* stack_end);
POOLCHECK_EXPORT int __cxa_atexit(void (*function)(void*), void* argument, void* module) noexcept;
POOLCHECK_EXPORT int __cxa_thread_atexit_impl(void (*function)(void*), void* argument,
                                              void* module);

namespace poolcheck::scheduler {

struct ExitHandler {
  void (*function)(void*);
  void* argument;
  const ExitHandler* next;
};

// Newest first, so the first entry for a key is the one that holds.
struct KeyDestructor {
  pthread_key_t key;
  void (*function)(void*);
  const KeyDestructor* next;
};

namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const ExitHandler* thread_exit_handlers =
    nullptr;

// Not operator new, which a fault may make fail.
template <class Node>
const Node* make_node(const Node& node) {
  return new (std::malloc(sizeof(Node))) Node(node);
}

void run_handlers(const ExitHandler*& list) {
  while (const ExitHandler* handler = list) {
    list = handler->next;
    handler->function(handler->argument);
  }
}

const KeyDestructor* entry_for(pthread_key_t key) {
  const KeyDestructor* entry = run.program.key_destructors;
  while (entry->key != key) entry = entry->next;
  return entry;
}

bool destroy_key_values() {
  bool any = false;
  for (const auto* entry = run.program.key_destructors; entry != nullptr; entry = entry->next) {
    void* value = pthread_getspecific(entry->key);
    if (value == nullptr || entry->function == nullptr || entry_for(entry->key) != entry) continue;
    pthread_setspecific(entry->key, nullptr);
    entry->function(value);
    any = true;
  }
  return any;
}

// Functions marked __attribute__((destructor)) in the program itself.
std::span<void (*const)()> program_destructors;

void find_program_destructors() {
  const link_map& program = *_r_debug.r_map;
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
  for (const auto* entry = program.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FINI_ARRAY) begin = program.l_addr + entry->d_un.d_ptr;
    if (entry->d_tag == DT_FINI_ARRAYSZ) bytes = entry->d_un.d_val;
  }
  program_destructors = {reinterpret_cast<void (*const*)()>(begin), bytes / sizeof(void*)};
}

struct StartArguments {
  MainFunction main;
  int count;
  char** arguments;
  void (*init)();
  void (*fini)();
  void (*loader_fini)();
  void* stack_end;
};
StartArguments start_arguments;

int controlled_main(int count, char** arguments, char** environment) {
  const ThreadLifetime lifetime;
  exit_program(*current, start_arguments.main(count, arguments, environment), 0);
}

void start_libc_under_control() {
  const StartArguments& start = start_arguments;
  POOLCHECK_REAL(__libc_start_main)
  (controlled_main, start.count, start.arguments, start.init, start.fini, start.loader_fini,
   start.stack_end);
}

}  // namespace

void run_thread_exit_handlers() {
  run_handlers(thread_exit_handlers);
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && destroy_key_values(); ++round) {
  }
}

void exit_program(Thread& self, int status, Site site) {
  simple_step(self, OperationKind::exit_program, site);
  run_handlers(thread_exit_handlers);
  // libc's lock on the list orders each registration before its handler.
  acquire_from(self, object_at(&run.program.exit_handlers).clock);
  run_handlers(run.program.exit_handlers);
  for (std::size_t i = program_destructors.size(); i-- > 0;) program_destructors[i]();
  // Threads that are still running may yet trip over what has been destroyed.
  if (run.live > 1) simple_step(self, OperationKind::exit_program, site);
  if (status != 0) std::fflush(nullptr);  // For its last words, shown or not.
  engine::flush_output();
  end_by_exit(status & 0xff);
}

POOLCHECK_EXPORT int __libc_start_main(MainFunction main, int count, char** arguments,
                                       void (*init)(), void (*fini)(), void (*loader_fini)(),
                                       void* stack_end) {
  start_control();
  if (current == nullptr) {
    return POOLCHECK_REAL(__libc_start_main)(main, count, arguments, init, fini, loader_fini,
                                             stack_end);
  }
  start_arguments = {main, count, arguments, init, fini, loader_fini, stack_end};
  find_program_destructors();
  engine::enter_program(start_libc_under_control);
}

POOLCHECK_EXPORT void exit(int status) {
  if (current != nullptr) exit_program(*current, status, POOLCHECK_SITE);
  POOLCHECK_REAL(exit)(status);
  __builtin_unreachable();
}

POOLCHECK_EXPORT int __cxa_atexit(void (*function)(void*), void* argument, void* module) noexcept {
  if (current == nullptr) return POOLCHECK_REAL(__cxa_atexit)(function, argument, module);
  run.program.exit_handlers =
      make_node<ExitHandler>({function, argument, run.program.exit_handlers});
  release_to(*current, object_at(&run.program.exit_handlers).clock);
  return 0;
}

POOLCHECK_EXPORT int __cxa_thread_atexit_impl(void (*function)(void*), void* argument,
                                              void* module) {
  if (current == nullptr)
    return POOLCHECK_REAL(__cxa_thread_atexit_impl)(function, argument, module);
  thread_exit_handlers = make_node<ExitHandler>({function, argument, thread_exit_handlers});
  return 0;
}

// libc keeps the keys and their values. It is given no destructor, since it never sees a
// controlled thread end.
POOLCHECK_EXPORT int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) {
  if (!is_worker_process()) return POOLCHECK_REAL(pthread_key_create)(key, destructor);
  const int error = POOLCHECK_REAL(pthread_key_create)(key, nullptr);
  if (error == 0) {
    has_ever_made_keys = true;
    run.program.key_destructors =
        make_node<KeyDestructor>({*key, destructor, run.program.key_destructors});
  }
  return error;
}

// A library that is not instrumented may spin with no other call that we can see.
POOLCHECK_EXPORT int pthread_setspecific(pthread_key_t key, const void* value) {
  if (current != nullptr) spend_turn(*current, kAccessesPerTurn / 64, POOLCHECK_SITE);
  return POOLCHECK_REAL(pthread_setspecific)(key, value);
}

}  // namespace poolcheck::scheduler
