/* Runs every test, or the one that its argument names. With --list, prints their names instead. */
#include <setjmp.h>
#include <stdio.h>

#include "check.h"

static struct {
  const char *name;
  void (*run)(void);
} tests[512];
static int count;
static jmp_buf failed_test;

void check_register(const char *name, void (*test)(void)) {
  tests[count].name = name;
  tests[count++].run = test;
}

void check_that(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    printf("%s:%d: %s\n", file, line, what);
    longjmp(failed_test, 1); /* NOLINT(cert-err52-cpp) */
  }
}

static bool passes(int index) {
  if (setjmp(failed_test)) {
    printf("FAILED %s\n", tests[index].name);
    (void)fflush(stdout); /* a later crash must not lose it */
    return false;
  }
  fixture_begin();
  tests[index].run();
  return true;
}

static int list(void) {
  for (int i = 0; i < count; i++) {
    puts(tests[i].name);
  }
  return fflush(stdout) != 0;
}

static int run(const char *only) {
  int ran = 0;
  int failed = 0;
  if (sk_crypto_start(0) != SK_OK) {
    return 2;
  }
  for (int i = 0; i < count; i++) {
    if (!only || strcmp(only, tests[i].name) == 0) {
      ran++;
      failed += !passes(i);
      fixture_end();
    }
  }
  printf("c: %d passed, %d failed\n", ran - failed, failed);
  return fflush(stdout) != 0 || failed > 0 || ran == 0;
}

int main(int argc, char **argv) {
  const char *argument = argc > 1 ? argv[1] : NULL;
  return argument && strcmp(argument, "--list") == 0 ? list() : run(argument);
}
