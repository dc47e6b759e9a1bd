/*
 * Preloaded into a process, this counts each step that changes a file under FAULT_FOLDER. At step
 * FAULT_STEP, FAULT_KIND "kill" ends the process, "term" asks it to end and stops the calling
 * thread, and "full" fills the disk from then on. A write that is struck gets half its bytes
 * through first. The fault is announced on standard error.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_watched(const char *path) {
  const char *folder = getenv("FAULT_FOLDER");
  return folder && strncmp(path, folder, strlen(folder)) == 0;
}

static bool is_watched_file(int file) {
  char link[64];
  char path[4096] = {0};
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && is_watched(path);
}

static bool is_kind(const char *wanted) {
  const char *kind = getenv("FAULT_KIND");
  return kind && strcmp(kind, wanted) == 0;
}

static bool is_due(void) {
  static atomic_long steps;
  const char *step = getenv("FAULT_STEP");
  long past = step ? ++steps - strtol(step, NULL, 10) : -1;
  return past == 0 || (past > 0 && is_kind("full"));
}

static int strike(void) {
  syscall(SYS_write, STDERR_FILENO, "FAULT\n", 6);
  if (!is_kind("full")) {
    kill(getpid(), is_kind("kill") ? SIGKILL : SIGTERM);
    for (;;) {
      pause();
    }
  }
  errno = ENOSPC;
  return -1;
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
  va_end(rest);
  bool creates = flags & O_CREAT && is_watched(path) && access(path, F_OK) != 0;
  return creates && is_due() ? strike() : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t size) {
  bool struck = is_watched_file(file) && is_due();
  ssize_t written = syscall(SYS_write, file, bytes, struck ? size / 2 : size);
  return struck ? strike() : written;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
  bool struck = is_watched_file(file) && is_due();
  ssize_t written = syscall(SYS_pwrite64, file, bytes, struck ? size / 2 : size, offset);
  return struck ? strike() : written;
}

int fdatasync(int file) {
  return is_watched_file(file) && is_due() ? strike() : (int)syscall(SYS_fdatasync, file);
}

int fsync(int file) {
  return is_watched_file(file) && is_due() ? strike() : (int)syscall(SYS_fsync, file);
}

int mkdir(const char *path, mode_t mode) {
  bool creates = is_watched(path) && access(path, F_OK) != 0;
  return creates && is_due() ? strike() : (int)syscall(SYS_mkdir, path, mode);
}

int rename(const char *from, const char *to) {
  return is_watched(to) && is_due() ? strike() : (int)syscall(SYS_rename, from, to);
}
