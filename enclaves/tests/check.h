/* A very small test runner, and what the tests share. */
#pragma once

#include <string.h>

#include "golden.h"
#include "session.h"

void check_register(const char *name, void (*test)(void));
void check_that(bool holds, const char *what, const char *file, int line);

#define TEST(name)                                                                             \
  static void name(void);                                                                      \
  __attribute__((constructor)) static void name##_added(void) { check_register(#name, name); } \
  static void name(void)

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == SK_OK)

/* Each result is valid until the test ends. */
sk_buffer *test_buffer(void);
sk_bytes hex(const char *digits);
sk_bytes text(const char *string);
sk_bytes joined(sk_bytes first, sk_bytes second);
bool holds(const sk_buffer *buffer, sk_bytes expected);
bool contains(sk_bytes bytes, sk_bytes part);

/* A message with its length. i: int, l: a long of 0, b: boolean, s: string, x: buffer in hex,
 * t: a Stat with that dataLength. */
sk_bytes message(const char *layout, ...);

/* A session past its first request and reply, which the caller frees. */
sk_session connected(sk_bundle *bundle);

/* The golden bundle: key 7 writes, and key 6 is retired. */
sk_bundle *test_bundle(void);

/* Seeded anew for each test. The platform's randomness just counts up from zero. */
uint32_t test_random(uint32_t bound);
/* Makes the platform's randomness count up from `first`, until the test ends. */
void test_count_from(uint8_t first);

void fixture_begin(void);
void fixture_end(void);
