// Loses updates, and then exits with status 1 in each of the ways that $BUGS names.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_int apples, pears, length;
static char order[16];

static int has(const char* bug) { return strstr(getenv("BUGS"), bug) != NULL; }

static void* add(void* name) {
  apples = apples + 1;
  pears = pears + 1;
  for (int turn = 0; turn < 6; ++turn) order[length++] = *(const char*)name;
  return NULL;
}

static void check_apples(void) {
  if (apples != 2) exit(1);
}

static void check_pears(void) {
  if (pears != 2) exit(1);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, add, "x");
  add("y");
  pthread_join(thread, NULL);
  if (has("quiet-apples")) check_apples();
  if (has("quiet-pears")) check_pears();
  if (has("printed-apples") && apples != 2) return printf("apples: %d, %s\n", apples, order), 1;
  if (has("printed-pears") && pears != 2) return printf("pears: %d, %s\n", pears, order), 1;
  puts("done");
  if (has("logged-apples") && apples != 2) return fputs("an apple is missing\n", stderr), 1;
  if (has("logged-pears") && pears != 2) return fputs("a pear is missing\n", stderr), 1;
  return 0;
}
