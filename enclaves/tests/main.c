#include <setjmp.h>
#include <stdio.h>

#include "check.h"

static struct {
  const char *name;
  void (*run)(void);
} tests[256];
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
    return false;
  }
  fixture_begin();
  tests[index].run();
  return true;
}

int main(void) {
  int failed = 0;
  if (sk_crypto_start(0) != SK_OK) {
    return 2;
  }
  for (int i = 0; i < count; i++) {
    failed += !passes(i);
    fixture_end();
  }
  printf("c: %d passed, %d failed\n", count - failed, failed);
  return fflush(stdout) != 0 || failed > 0 || count == 0;
}
