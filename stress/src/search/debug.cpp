#include <fmt/format.h>
#include <sys/wait.h>

#include <system_error>

#include "search/retry.hpp"

namespace poolcheck::stress {
namespace {

// gdb stops inside the engine. This moves it to the user's code, at the end on any thread.
std::string frame_chooser() {
  return fmt::format(R"py(
def poolcheck_is_users(frame):
    symtab = frame.find_sal().symtab
    library = (gdb.solib_name(frame.pc()) or "").split("/")[-1]
    return (symtab is not None and not library.startswith(("{}",))
            and not any(part in symtab.fullname() for part in ("{}",))
            and not (frame.name() or "").startswith(("poolcheck_at_", "{}")))

def poolcheck_show_users_frame(event):
    if not (gdb.newest_frame().name() or "").startswith("poolcheck_at_"):
        return
    stopped = gdb.selected_thread()
    at_end = gdb.newest_frame().name().startswith("poolcheck_at_end")
    for thread in (stopped, *(gdb.selected_inferior().threads() if at_end else ())):
        thread.switch()
        frame = gdb.newest_frame()
        while frame is not None and not poolcheck_is_users(frame):
            frame = frame.older()
        if frame is not None:
            frame.select()
            return gdb.execute("frame")
    stopped.switch()

gdb.events.stop.connect(poolcheck_show_users_frame)
)py",
                     fmt::join(kRuntimeLibraries, "\", \""), fmt::join(kForeignFiles, "\", \""),
                     fmt::join(kForeignNames, "\", \""));
}

Command under_gdb(Command worker, const std::string& greeting, bool has_steps,
                  const std::vector<std::string>& gdb_arguments) {
  std::vector<std::string> arguments = {"-q"};
  const auto execute = [&](const std::string& command) {
    arguments.insert(arguments.end(), {"-ex", command});
  };
  // The engines catch these themselves, and then call poolcheck_at_end().
  execute("handle SIGSYS SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT SIGVTALRM nostop noprint pass");
  execute("set breakpoint pending on");
  execute("set print thread-events off");
  execute("python exec('''" + frame_chooser() + "''')");
  if (has_steps) execute("break poolcheck_at_step");
  execute("break poolcheck_at_end");
  execute("run");
  execute("echo " + greeting + "\\n");
  arguments.insert(arguments.end(), gdb_arguments.begin(), gdb_arguments.end());
  arguments.insert(arguments.end(), {"--args", worker.program});
  arguments.insert(arguments.end(), worker.arguments.begin(), worker.arguments.end());
  worker.program = worker.name = "gdb";
  worker.arguments = std::move(arguments);
  worker.on_terminal = true;
  return worker;
}

// Tries the recording first, so that the user is not left wondering at a run that goes well.
std::string greeting_for(Session& session, const Trial& trial, std::optional<std::uint32_t> step) {
  if (session.engine() == Engine::native) {
    if (step)
      throw InputError("this failure was found on free-running threads, so it has no steps");
    return "These threads run freely, so the failure may not recur. Type run to try again.";
  }
  const bool recurs = session.try_once(trial).has_value();
  const std::uint32_t steps = session.worker(0).channel().response.symptoms.outcome.steps;
  if (step && *step > steps) {
    throw InputError(fmt::format("there is no step {}: the schedule has {}", *step, steps));
  }
  if (!recurs) {
    return "The code has changed, and these decisions no longer fail. Replay without --gdb to "
           "search for some that do.";
  }
  return step ? fmt::format(
                    "Stopped before step {}. To stop at a later step N: "
                    "set var poolcheck_stop_step=N, then continue.",
                    *step)
              : "Stopped at the failure. info threads shows every thread.";
}

int run_debugger(Session& session, const Recording& recording, std::optional<std::uint32_t> step,
                 const std::vector<std::string>& gdb_arguments) {
  auto [unit, obstacle] = recorded_unit(session, recording);
  if (!unit) throw InputError(obstacle);
  constexpr std::uint32_t kRoundsOnFreeThreads = 10'000;
  const bool is_native = session.engine() == Engine::native;
  if (is_native) unit->rounds = kRoundsOnFreeThreads;
  const Trial trial{.units = {&*unit, 1},
                    .target = any_failure_of(recording.invariant),
                    .follow = scheduler::Follow::prefix,
                    .guide = recording.decisions,
                    .races_to_skip = recording.races_to_skip};
  WorkerProcess gdb(
      under_gdb(session.command(), greeting_for(session, trial, step), !is_native, gdb_arguments));
  // Each `run` in gdb starts a worker, which asks for its request.
  while (gdb.state() != WorkerProcess::State::dead) {
    WorkerProcess::await_any(std::array{&gdb});
    if (gdb.state() != WorkerProcess::State::idle) continue;
    session.fill(gdb.channel(), trial);
    gdb.channel().request.debug = true;
    gdb.channel().request.stop_step = step.value_or(0);
    gdb.start_request();
  }
  if (const int error = gdb.channel().exec_error) {
    throw InputError("cannot run gdb: " + std::generic_category().message(error));
  }
  return WIFEXITED(gdb.wait_status()) ? WEXITSTATUS(gdb.wait_status()) : 1;
}

}  // namespace

int debug(const std::filesystem::path& file, const Subject& subject,
          std::optional<std::uint32_t> step, const std::vector<std::string>& gdb_arguments) {
  const Recording recording = read_recording(file);
  const Engine engine = recording.header.engine;
  try {
    const std::optional<std::filesystem::path> program = subject.worker(engine);
    if (!program) throw EngineGaveUp("the program cannot be built for it");
    Session session(subject, engine, *program,
                    {.wanted = recording.checked, .memory_checks = recording.rules.memory_checks});
    return run_debugger(session, recording, step, gdb_arguments);
  } catch (const EngineGaveUp& error) {
    throw InputError(
        fmt::format("the {} engine cannot replay this: {}", name(engine), error.what()));
  }
}

}  // namespace poolcheck::stress
