/* The enclave's side of provisioning: answer a challenge, then accept the bundle made for it. */
#pragma once

#include <psa/crypto.h>

#include "crypto/crypto.h"

enum { SK_CHALLENGE_NONCE_SIZE = 32 };

/* A challenge that waits for its bundle; all zeros is none. Its keys are never sealed. */
typedef struct {
  psa_key_id_t provisioning_key;
  psa_key_id_t tls_key;
  uint8_t deployment[SK_HASH_SIZE];
  uint8_t claims_hash[SK_HASH_SIZE];
} sk_challenge;

void sk_challenge_clear(sk_challenge *challenge);

/* `request` is deployment 32 | nonce 32 | the platform's report target. Makes new key pairs, and
 * appends length 4 | claims | report to `out`. */
SK_RESULT sk_provision_answer(sk_challenge *challenge, uint8_t role, sk_bytes request,
                              sk_buffer *out);

/* `delivery` is four values, each after a 32-bit length: manifest, signatures, the sender's public
 * key, encrypted secrets. If the owner made it for `challenge`, appends the bundle's fields. */
SK_RESULT sk_provision_accept(const sk_challenge *challenge, sk_bytes delivery, sk_buffer *fields);
