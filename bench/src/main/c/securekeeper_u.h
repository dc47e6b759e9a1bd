/* Stands in for the generated header of this name, in the benchmark's copy of the bridge alone.
 * Each crossing spins for about what it costs on SGX hardware. */
#pragma once

#include <time.h>

#include_next "securekeeper_u.h"

enum { CROSSING_NANOSECONDS = 4000 };

static inline int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline void spin(void) {
  for (int64_t end = nanoseconds() + CROSSING_NANOSECONDS; nanoseconds() < end;) {
  }
}

#define ecall_exchange(...) (spin(), ecall_exchange(__VA_ARGS__))
