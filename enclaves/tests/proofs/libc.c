/* For CBMC: what the C library demands of its callers. The bytes that it writes are left open. */
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef __CPROVER__ /* CBMC's own, for the linter */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*) */
bool __CPROVER_r_ok(const void *memory, size_t size);
bool __CPROVER_w_ok(const void *memory, size_t size);
bool __CPROVER_same_object(const void *a, const void *b);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*) */
#endif

void *memset(void *to, int value, size_t size) {
  assert(__CPROVER_w_ok(to, size));
  return to;
}

void *memmove(void *to, const void *from, size_t size) {
  assert(__CPROVER_w_ok(to, size) && __CPROVER_r_ok(from, size));
  return to;
}

void *memcpy(void *to, const void *from, size_t size) {
  assert(!__CPROVER_same_object(to, from));
  return memmove(to, from, size);
}

int nondet_int(void);
size_t nondet_size(void);

int memcmp(const void *a, const void *b, size_t size) {
  assert(__CPROVER_r_ok(a, size) && __CPROVER_r_ok(b, size));
  return nondet_int();
}

void *memchr(const void *in, int value, size_t size) {
  assert(__CPROVER_r_ok(in, size));
  size_t found = nondet_size();
  return found < size ? (char *)in + found : NULL;
}
