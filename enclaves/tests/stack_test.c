/* What hashing a secret leaves on the stack. */
#include <cpuid.h>
#include <ippcp.h>

#include "check.h"

/* IPP's code for AVX2 aligns its frame to 64 bytes, so its depth depends on that of its caller. */
enum { WATCHED = 8192, PAINT = 0xa5, ALIGNMENT = 64 };

typedef sk_error hasher(sk_bytes input, uint8_t hash[SK_HASH_SIZE]);

/* Hashes `shift` bytes further down the stack, and copies what then lies below, nearest first. */
static __attribute__((noinline, no_sanitize("address", "undefined"))) void watch(
    hasher *hash_of, sk_bytes input, size_t shift, uint8_t left[WATCHED]) {
  static uint8_t hash[SK_HASH_SIZE];
  volatile uint8_t *top = __builtin_alloca(shift);
  __asm__ volatile("mov %%rsp, %0" : "+r"(top));
  for (size_t i = 0; i < WATCHED; i++) {
    *(top - 1 - i) = PAINT;
  }
  const sk_error error = hash_of(input, hash);
  for (size_t i = 0; i < WATCHED; i++) {
    left[i] = *(top - 1 - i);
  }
  CHECK_OK(error);
}

static uint8_t input[3 * 64], left[2][WATCHED];

/* How deep the stack differs after two inputs of one size. That also finds the words of the message
 * schedule, from which an input follows by a subtraction. */
static size_t depth_of_traces(hasher *hash_of, size_t size, size_t shift) {
  static volatile size_t round; /* in a register, it could be saved on the stack */
  for (round = 0; round < 2; round++) {
    memset(input, round ? 0x11 : 0xee, sizeof input);
    watch(hash_of, (sk_bytes){input, size}, shift, left[0]);
    memcpy(left[1], left[0], round ? 0 : WATCHED);
  }
  size_t depth = WATCHED;
  while (depth > 0 && left[0][depth - 1] == left[1][depth - 1]) {
    depth--;
  }
  return depth;
}

static bool has_sha(void) {
  unsigned registers[4] = {0};
  __get_cpuid_count(7, 0, &registers[0], &registers[1], &registers[2], &registers[3]);
  return registers[1] & bit_SHA;
}

/* With and without the processor's instructions for SHA, and from every alignment. */
static size_t deepest_trace(hasher *hash_of) {
  const size_t sizes[] = {1, 55, 64, 120, sizeof input};
  size_t deepest = 0;
  for (int with_sha = has_sha(); with_sha >= 0; with_sha--) {
    CHECK_OK(sk_crypto_start(with_sha ? ippCPUID_SHA : 0));
    depth_of_traces(hash_of, 1, 16); /* the dynamic linker's first look-up saves registers */
    for (size_t shift = 16; shift <= ALIGNMENT; shift += 16) {
      for (size_t i = 0; i < SK_COUNT(sizes); i++) {
        const size_t depth = depth_of_traces(hash_of, sizes[i], shift);
        deepest = depth > deepest ? depth : deepest;
      }
    }
  }
  return deepest;
}

/* This shows that the next test can see anything. */
TEST(the_public_hash_leaves_traces_of_its_input_on_the_stack) {
  CHECK(deepest_trace(sk_sha256_public) > 0);
}

TEST(the_quick_hash_leaves_no_trace_of_its_input_on_the_stack) {
  CHECK(deepest_trace(sk_sha256_quick) == 0);
}

TEST(the_quick_hash_is_sha_256) {
  uint8_t hash[SK_HASH_SIZE];
  CHECK_OK(sk_sha256_quick(text("abc"), hash));
  CHECK(sk_equal(SK_ARRAY(hash),
                 hex("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")));
}
