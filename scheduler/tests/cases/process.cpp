// A schedule sees a process of its own: fresh memory, threads, clocks, files and exit.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#include "case.hpp"
#include "together.hpp"

using namespace std::chrono_literals;

POOLCHECK_CASE(MemoryIsRewound, "5", "") {
  static int global;
  thread_local int local;
  int* heap = new int(0);
  auto* mapped = static_cast<int*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  together([&] { *heap += ++local; });
  const int sum = ++global + ++local + ++*heap + ++*mapped;
  delete heap;
  return sum;
}

POOLCHECK_CASE(EachThreadHasItsOwnStorage, "0", "") {
  thread_local int mine;
  std::atomic<int> wrong{0};
  const auto keep = [&](int value) {
    const pthread_t self = pthread_self();
    errno = mine = value;
    try {
      throw value;
    } catch (int) {
      std::this_thread::yield();
      try {
        throw;
      } catch (int again) {
        wrong += again != value;
      }
    }
    wrong += errno != value || mine != value || pthread_self() != self;
  };
  together([&] { keep(1); }, [&] { keep(2); });
  return wrong;
}

POOLCHECK_CASE(PthreadExitRunsEveryKindOfDestructor, "3", "schedules=100") {
  static int destroyed;
  struct Counted {
    ~Counted() { ++destroyed; }
  };
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { ++destroyed; });
  together([&] {
    thread_local const Counted of_thread;
    const Counted on_stack;
    pthread_setspecific(key, &key);
    pthread_exit(nullptr);
  });
  return destroyed;
}

POOLCHECK_CASE(LocalStaticsAreBuiltOnce, "1", "weak") {
  static int built;
  struct Slow {
    Slow() : value(++built) { std::this_thread::yield(); }
    int value;
  };
  const auto use = [] {
    static const Slow slow;
    if (slow.value != 1) std::abort();
  };
  together(use, use, use);
  return built;
}

POOLCHECK_CASE(ExitHandlersRunUnderControl, "9", "schedules=100") {
  static std::thread worker([] { std::this_thread::sleep_for(1s); });
  std::atexit([] {
    worker.join();
    _exit(9);
  });
  together([] { std::exit(1); });
  return 0;
}

POOLCHECK_CASE(TheProgramOutlivesItsMainThread, "0", "schedules=100") {
  std::thread([] { std::this_thread::yield(); }).detach();
  pthread_exit(nullptr);
}

POOLCHECK_CASE(ThreeHundredThreadsAtOnce, "3", "schedules=3") {
  std::atomic<int> count{0};
  std::vector<std::thread> all(300);
  for (auto& thread : all) thread = std::thread([&] { ++count; });
  for (auto& thread : all) thread.join();
  return count / 100;
}

POOLCHECK_CASE(SlotsAreUsedAgain, "6", "schedules=2") {
  int count = 0;
  for (int i = 0; i < 600; ++i) together([&] { ++count; });
  return count / 100;
}

POOLCHECK_CASE(TimeIsVirtual, "24", "schedules=100") {
  const auto start = std::chrono::system_clock::now();
  together([] { std::this_thread::sleep_for(24h); }, [] { sleep(60); });
  return static_cast<int>((std::chrono::system_clock::now() - start) / 1h);
}

// Outcomes would differ from schedule to schedule if any of these leaked in.
POOLCHECK_CASE(TheMachineIsAlwaysTheSame, "85", "schedules=100") {
  together([] {});
  return std::thread::hardware_concurrency() == 4 ? static_cast<int>(std::random_device()() % 200)
                                                  : 255;
}

POOLCHECK_CASE(ThreadsKeepTheirNames, "1", "schedules=20") {
  std::array<char, 16> name{};
  together([&] {
    pthread_setname_np(pthread_self(), "worker");
    pthread_getname_np(pthread_self(), name.data(), name.size());
  });
  return std::string_view(name.data()) == "worker" ? 1 : 0;
}

POOLCHECK_CASE(ARobustMutexIsUnsupported, "unsupported", "schedules=1") {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t mutex;
  pthread_mutex_init(&mutex, &attributes);
  together([&] { pthread_mutex_lock(&mutex); });
  return pthread_mutex_lock(&mutex);
}

POOLCHECK_CASE(TheTimeStampCounterIsVirtual, "1", "schedules=20 fibers-only") {
  const auto start = __rdtsc();
  together([] { std::this_thread::sleep_for(1h); });
  for (const auto end = __rdtsc() + 1'000'000; __rdtsc() < end;) {
  }
  return __rdtsc() - start > 1'000'000'000'000 ? 1 : 0;
}

POOLCHECK_CASE(FilesAreRewoundAndClosed, "69", "") {
  static std::array<char, 3 * 4096> buffer;  // In write-protected pages.
  const int early = open("/proc/self/exe", O_RDONLY);
  together([] { open("/dev/null", O_RDONLY); });
  if (read(early, buffer.data(), buffer.size()) != static_cast<ssize_t>(buffer.size())) return 1;
  return open("/dev/null", O_RDONLY) == early + 2 ? buffer[1] : 2;
}

POOLCHECK_CASE(AScratchFileIsMadeAgainForEachSchedule, "0", "schedules=50") {
  std::array<char, 32> folder{"/tmp/poolcheck-case-XXXXXX"};
  if (mkdtemp(folder.data()) == nullptr || chdir(folder.data()) != 0) return 1;
  const int file = open("log", O_WRONLY | O_APPEND | O_CREAT | O_EXCL, 0600);
  const auto append = [&] { dprintf(file, "x"); };
  together(append, append);
  return lseek(file, 0, SEEK_END) == 2 && unlink("log") == 0 && rmdir(folder.data()) == 0 ? 0 : 2;
}

POOLCHECK_CASE(ALibraryLoadsInASchedule, "1", "schedules=50") {
  bool found = false;
  together([&] { found = dlsym(dlopen("libresolv.so.2", RTLD_NOW), "ns_get16") != nullptr; });
  return found ? 1 : 0;
}

POOLCHECK_CASE(StdioLocksAreModelled, "0", "schedules=200 fibers-only") {
  const auto print = [] {
    flockfile(stdout);
    std::this_thread::yield();
    std::puts("line");
    funlockfile(stdout);
  };
  together(print, print);
  return 0;
}

POOLCHECK_CASE(AnInlineSystemCallIsModelled, "1", "schedules=20 fibers-only") {
  const auto start = std::chrono::steady_clock::now();
  together([] {
    const timespec hour{3600, 0};
    long result = SYS_nanosleep;
    asm volatile("syscall" : "+a"(result) : "D"(&hour), "S"(0L) : "rcx", "r11", "memory");
  });
  return static_cast<int>((std::chrono::steady_clock::now() - start) / 1h);
}

POOLCHECK_CASE(EpollIsUnsupported, "unsupported", "schedules=1") {
  together([] {
    epoll_event event{};
    epoll_wait(epoll_create1(0), &event, 1, -1);
  });
  return 0;
}

POOLCHECK_CASE(ForkIsUnsupported, "unsupported", "schedules=1") {
  together([] {
    if (fork() == 0) _exit(0);
  });
  return 0;
}

POOLCHECK_CASE(SignalsAreUnsupported, "unsupported", "schedules=1") {
  std::signal(SIGUSR1, [](int) {});
  together([] { pthread_kill(pthread_self(), SIGUSR1); });
  return 0;
}

POOLCHECK_CASE(ABlockingReadIsUnsupported, "unsupported", "schedules=1") {
  std::array<int, 2> ends{};
  char byte = 0;
  if (pipe(ends.data()) == 0) together([&] { byte = static_cast<char>(read(ends[0], &byte, 1)); });
  return byte;
}
