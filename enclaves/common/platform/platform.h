/* All that differs between SGX and the VIRTUAL platform. */
#pragma once

#include "base/bytes.h"

enum { SK_SEAL_RECIPE_SIZE = 64, SK_REPORT_DATA_SIZE = 64 };

/* Ends the enclave if there is no randomness to be had. */
void sk_platform_random(uint8_t *out, size_t size);

/* A fresh recipe for a seal key. It is public, and is stored beside what the key seals. */
SK_RESULT sk_platform_seal_recipe(uint8_t recipe[SK_SEAL_RECIPE_SIZE]);

/* Appends key material that only this enclave on this machine gets from `recipe`. */
SK_RESULT sk_platform_seal_secret(const uint8_t recipe[SK_SEAL_RECIPE_SIZE], sk_buffer *secret);

/* Appends the platform's statement that this enclave vouches for `data`. `target` names the
 * quoting enclave, where there is one. */
SK_RESULT sk_platform_report(sk_bytes target, const uint8_t data[SK_REPORT_DATA_SIZE],
                             sk_buffer *report);
