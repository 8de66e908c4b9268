// One program with many ways to go right or wrong. Its argument chooses one.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int ready, turns;
// Apart, because ThreadSanitizer remembers few accesses to each word.
_Alignas(64) long apples;
_Alignas(64) long pears;
long* volatile block;

static void* call(void* routine) {
  ((void (*)(void))routine)();
  return NULL;
}

static void together(void (*here)(void), void (*there)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, call, (void*)there);
  here();
  pthread_join(thread, NULL);
}

static void nothing(void) {}
static void add_apple(void) { ++apples; }
static void drop_apple(void) { --apples; }
static void eat_apples(void) { apples = 0; }
static void add_pear(void) { ++pears; }

static void set_both(void) {
  apples = 1;
  pears = 1;
}
static void check_both(void) {
  const long seen = *(volatile long*)&apples;
  if (*(volatile long*)&pears > seen) abort();
}

static void publish_early(void) {
  for (int round = 0; round < 100; ++round) ++*(volatile long*)&pears;
  ready = 1;
  apples = 1;
}
static void use_if_published(void) {
  ++pears;
  if (ready && apples == 0) abort();
}

static struct Crate { int top, middle, bottom; } crate;
static void fill_crate(void) {
  *(volatile int*)&crate.top = 1;
  *(volatile int*)&crate.bottom = 1;
}
static void copy_crate(void) {
  struct Crate copy;
  memcpy(&copy, &crate, (size_t)(ready + 1) * sizeof copy);
  if (copy.top != copy.bottom) abort();
}

static void await_ready(void) {
  pthread_mutex_lock(&first);
  while (!ready) pthread_cond_wait(&changed, &first);
  pthread_mutex_unlock(&first);
}

static void announce_without_lock(void) {
  ready = 1;
  pthread_cond_signal(&changed);
}

static void await_apple_checked_early(void) {
  if (apples != 0) return;
  pthread_mutex_lock(&first);
  pthread_cond_wait(&changed, &first);
  pthread_mutex_unlock(&first);
}

static void announce_apple(void) {
  apples = 1;
  pthread_cond_broadcast(&changed);
}

static void lock_both(pthread_mutex_t* outer, pthread_mutex_t* inner) {
  pthread_mutex_lock(outer);
  pthread_mutex_lock(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
}
static void lock_forwards(void) { lock_both(&first, &second); }
static void lock_backwards(void) { lock_both(&second, &first); }

// Many steps that do not matter, around two that do.
static void lose_update(void) {
  for (int step = 0; step < 10; ++step) ++ready;
  const int seen = turns;
  turns = seen + 1;
  for (int step = 0; step < 10; ++step) ++ready;
}

// Two threads take turns for a long time, and only their last moves race.
static void take_turns(int side) {
  for (int round = 0; round < 200; ++round) {
    pthread_mutex_lock(&first);
    while (turns != side) pthread_cond_wait(&changed, &first);
    turns = 1 - side;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&first);
  }
}
static void serve_then_count(void) {
  take_turns(0);
  pthread_mutex_lock(&first);
  ++apples;
  pthread_mutex_unlock(&first);
}
static void return_then_count(void) {
  take_turns(1);
  ++apples;
}

static void spin_until_ready(void) {
  while (!ready) sched_yield();
}

static void sleep_then_announce(void) {
  usleep(150000);
  pthread_mutex_lock(&first);
  announce_without_lock();
  pthread_mutex_unlock(&first);
}

static void use_epoll(void) {
  struct epoll_event event;
  epoll_wait(epoll_create1(0), &event, 1, 1);
}

// Correct by itself, but not beside a copy of itself.
static void read_back(const char* path) {
  FILE* file = fopen(path, "w+");
  int number = 0;
  fprintf(file, "1\n");
  rewind(file);
  if (fscanf(file, "%d", &number) != 1) abort();
  fclose(file);
}

static void crash(void) { *block = 1; }
static void crash_by_chance(void) {
  unsigned char chance = 1;
  if (getentropy(&chance, 1) == 0 && chance % 64 == 0) crash();
}
static void free_block(void) { free(block); }
static void use_block(void) { pears = *block; }

static void flood(void) {
  for (int line = 0; line < 20000; ++line) printf("line %d of the flood\n", line);
  fflush(stdout);
  abort();
}

static void eat_memory(void) {
  for (;;) block = malloc(1 << 26);
}

static void pause_for_ever(void) {
  for (;;) sleep(1000);
}

int main(int count, char** words) {
  const char* const mode = count > 1 ? words[1] : "";
#define MODE(name) if (strcmp(mode, name) == 0)
  MODE("fine") together(lock_forwards, lock_forwards);
  MODE("race") together(add_apple, add_apple);
  MODE("one-variable") {
    together(add_apple, drop_apple);
    together(add_apple, eat_apples);
  }
  MODE("three-bugs") {
    together(add_apple, add_apple);
    together(add_pear, add_pear);
    together(announce_without_lock, await_ready);
  }
  MODE("two-hangs") {
    together(lock_forwards, lock_backwards);
    together(announce_without_lock, await_ready);
  }
  MODE("lost-wake") together(announce_without_lock, await_ready);
  MODE("racy-wake") together(announce_apple, await_apple_checked_early);
  MODE("never-ready") together(nothing, await_ready);
  MODE("lost-update") {
    together(lose_update, lose_update);
    printf("turns: %d\n", turns);
    return turns != 2;
  }
  MODE("torn-pair") together(check_both, set_both);
  MODE("early-publish") together(use_if_published, publish_early);
  MODE("torn-copy") together(copy_crate, fill_crate);
  MODE("late-race") together(serve_then_count, return_then_count);
  MODE("livelock") together(nothing, spin_until_ready);
  MODE("slow") together(await_ready, sleep_then_announce);
  MODE("sleeper") together(nothing, pause_for_ever);
  MODE("epoll") together(nothing, use_epoll);
  MODE("epoll-race") {
    use_epoll();
    together(add_apple, add_apple);
  }
  MODE("file") {
    together(nothing, nothing);
    read_back(words[2]);
  }
  MODE("crash") together(nothing, crash);
  MODE("unlucky") together(nothing, crash_by_chance);
  MODE("early-crash") crash();
  MODE("freed") {
    block = calloc(1, sizeof(long));
    together(nothing, free_block);
    together(nothing, use_block);
  }
  MODE("freed-early") {
    long* volatile neighbour = calloc(1, sizeof(long));
    block = calloc(1, sizeof(long));
    free_block();
    together(nothing, nothing);
    apples = pears = *neighbour;  // So that all else has been checked before.
    together(nothing, use_block);
  }
  MODE("flood") together(nothing, flood);
  MODE("glutton") together(nothing, eat_memory);
  return 0;
}
