/* A correct pool in C, with no extern "C" of its own. */
#pragma once

typedef struct tp tp_t;
typedef void (*tp_function)(void* argument);

tp_t* tp_create(int threads);
int tp_add(tp_t* pool, tp_function function, void* argument);
void tp_destroy(tp_t* pool);
