// Runs a litmus test that its arguments spell out, and adds what the loads saw to a file of zeros,
// unless it is there already.
// Usage: litmus FILE THREAD...
// A thread is a string of operations, three characters each: what (load, store, exchange or fence),
// the number of its memory order, and the number of its variable. Each write has a value of its
// own.
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kMostThreads = 4, kMostOperations = 4, kFileSize = 16384 };

static int variables[2];
static char** threads;
static char seen[kMostThreads * kMostOperations + 2];

static void* perform(void* argument) {
  const long thread = (long)argument;
  long number = thread * kMostOperations;
  for (const char* operation = threads[thread]; *operation != 0; operation += 3, ++number) {
    const int order = operation[1] - '0';
    int* variable = &variables[operation[2] - '0'];
    const int value = (int)number + 1;
    switch (operation[0]) {
      case 'l': seen[number] = (char)('a' + __atomic_load_n(variable, order)); break;
      case 'e': seen[number] = (char)('a' + __atomic_exchange_n(variable, value, order)); break;
      case 's': __atomic_store_n(variable, value, order); break;
      default: __atomic_thread_fence(order);
    }
  }
  return NULL;
}

int main(int count, char** arguments) {
  threads = arguments + 2;
  const char* log = mmap(NULL, kFileSize, PROT_READ, MAP_SHARED, open(arguments[1], O_RDONLY), 0);
  memset(seen, '-', sizeof seen - 2);
  seen[sizeof seen - 2] = '\n';
  pthread_t handles[kMostThreads];
  for (long thread = 0; thread < count - 2; ++thread) {
    pthread_create(&handles[thread], NULL, perform, (void*)thread);
  }
  for (long thread = 0; thread < count - 2; ++thread) pthread_join(handles[thread], NULL);
  if (strstr(log, seen) != NULL) return 0;
  return pwrite(open(arguments[1], O_WRONLY), seen, sizeof seen, strchr(log, 0) - log) < 0;
}
