/* Preloaded into a process, this adds CLOCK_SHIFT seconds to the time of day. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static long shift(void) {
  const char *seconds = getenv("CLOCK_SHIFT");
  return seconds ? strtol(seconds, NULL, 10) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  int status = (int)syscall(SYS_clock_gettime, clock, now);
  if (status == 0 && clock == CLOCK_REALTIME) {
    now->tv_sec += shift();
  }
  return status;
}

int gettimeofday(struct timeval *now, void *zone) {
  int status = (int)syscall(SYS_gettimeofday, now, zone);
  now->tv_sec += shift();
  return status;
}
