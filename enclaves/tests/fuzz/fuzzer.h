/* Each file of this folder that defines `fuzz` becomes one libFuzzer program. */
#pragma once

#include "rig.h"

void fuzz(sk_bytes input);

/* Calls `add` with valid inputs to start from. */
void fuzz_seeds(void (*add)(sk_bytes seed));

/* The first byte of `input`, or 0 if there is none. */
static inline uint8_t fuzz_byte(sk_bytes *input) {
  sk_bytes byte;
  return sk_take(input, 1, &byte) == SK_OK ? byte.data[0] : 0;
}

/* The golden bundle. Unlike test_bundle(), it lasts from one input to the next. */
sk_bundle *fuzz_bundle(void);
