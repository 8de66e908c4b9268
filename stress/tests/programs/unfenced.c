// Fails whenever the other thread is counted too late, whatever that then loads.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int work, sleepers;

static void* fall_asleep(void* unused) {
  ++sleepers;
  atomic_thread_fence(memory_order_seq_cst);
  atomic_load(&work);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, fall_asleep, NULL);
  atomic_store_explicit(&work, 1, memory_order_release);
  const int counted = sleepers;
  pthread_join(thread, NULL);
  return counted == 0;
}
