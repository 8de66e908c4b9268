// Turns what would kill or stall the process into an outcome.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace poolcheck::scheduler {

using SignalHandler = void (*)(int, siginfo_t*, void*);

inline constexpr std::initializer_list<int> kCrashSignals = {SIGSEGV, SIGBUS,  SIGFPE,
                                                             SIGILL,  SIGTRAP, SIGABRT};

// Handlers may nest, and may leave without returning.
void install_handler(int signal, SignalHandler handler, int flags);

// Gives the calling thread a stack on which to handle the overflow of its own.
void use_alternate_stack();

// Ends the schedule as a crash, or the process if the scheduler itself is at fault.
void on_crash_signal(int signal, siginfo_t* info, void* context);

// Catches a thread that computes for ever without one instrumented access.
void start_watchdog();

}  // namespace poolcheck::scheduler
