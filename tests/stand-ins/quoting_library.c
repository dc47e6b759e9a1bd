/*
 * Stands in for Intel's libsgx_dcap_ql.so.1. Files beside the library say what it does:
 *
 *   FUNCTION  If it exists, that function returns the status in it. While it says "hang", the
 *             function does not return.
 *   quote     The quote to return.
 *   report    Written with the report that a quote was asked for.
 */
#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TARGET_SIZE = 512, REPORT_SIZE = 432, QUOTE_MAX = 1 << 16, INVALID_PARAMETER = 0xe002 };

static FILE *open_beside(const char *name, const char *mode) {
  static const char anchor = 0;
  Dl_info library;
  char path[PATH_MAX];
  if (!dladdr(&anchor, &library)) {
    abort();
  }
  int folder = (int)(strrchr(library.dli_fname, '/') - library.dli_fname);
  (void)snprintf(path, sizeof path, "%.*s/%s", folder, library.dli_fname, name);
  return fopen(path, mode);
}

static size_t read_beside(const char *name, void *content, size_t capacity) {
  FILE *file = open_beside(name, "rb");
  if (!file) {
    return 0;
  }
  size_t size = fread(content, 1, capacity, file);
  (void)fclose(file);
  return size;
}

static uint32_t status_of(const char *function) {
  for (;;) {
    char text[16] = {0};
    read_beside(function, text, sizeof text - 1);
    if (strcmp(text, "hang") != 0) {
      return (uint32_t)strtoul(text, NULL, 0);
    }
    usleep(20000);
  }
}

uint32_t sgx_qe_get_target_info(void *target) {
  memset(target, 0x5a, TARGET_SIZE);
  return status_of(__func__);
}

uint32_t sgx_qe_get_quote_size(uint32_t *size) {
  static _Thread_local uint8_t quote[QUOTE_MAX];
  *size = (uint32_t)read_beside("quote", quote, sizeof quote);
  return status_of(__func__);
}

uint32_t sgx_qe_get_quote(const void *report, uint32_t size, uint8_t *quote) {
  FILE *asked = open_beside("report", "wb");
  if (!asked || fwrite(report, REPORT_SIZE, 1, asked) != 1 || fclose(asked) != 0) {
    abort();
  }
  return read_beside("quote", quote, size) == size ? status_of(__func__) : INVALID_PARAMETER;
}
