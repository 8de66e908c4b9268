#include "c_pool.h"

#include <pthread.h>
#include <stdlib.h>

enum { kMostThreads = 64 };

struct job {
  tp_function function;
  void* argument;
  struct job* next;
};

struct tp {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  struct job* jobs;
  int stopping;
  int count;
  pthread_t threads[kMostThreads];
};

static void* work(void* argument) {
  tp_t* pool = argument;
  for (;;) {
    pthread_mutex_lock(&pool->mutex);
    while (!pool->jobs && !pool->stopping) pthread_cond_wait(&pool->changed, &pool->mutex);
    struct job* job = pool->jobs;
    if (job) pool->jobs = job->next;
    pthread_mutex_unlock(&pool->mutex);
    if (!job) return NULL;
    job->function(job->argument);
    free(job);
  }
}

tp_t* tp_create(int threads) {
  tp_t* pool = calloc(1, sizeof *pool);
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->changed, NULL);
  for (; pool->count < threads && pool->count < kMostThreads; ++pool->count) {
    if (pthread_create(&pool->threads[pool->count], NULL, work, pool) == 0) continue;
    tp_destroy(pool);
    return NULL;
  }
  return pool;
}

int tp_add(tp_t* pool, tp_function function, void* argument) {
  struct job* job = malloc(sizeof *job);
  if (!job) return -1;
  pthread_mutex_lock(&pool->mutex);
  *job = (struct job){function, argument, pool->jobs};
  pool->jobs = job;
  pthread_cond_signal(&pool->changed);
  pthread_mutex_unlock(&pool->mutex);
  return 0;
}

void tp_destroy(tp_t* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->stopping = 1;
  pthread_cond_broadcast(&pool->changed);
  pthread_mutex_unlock(&pool->mutex);
  while (pool->count > 0) pthread_join(pool->threads[--pool->count], NULL);
  free(pool);
}
