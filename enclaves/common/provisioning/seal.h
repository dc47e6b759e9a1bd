/* Encrypts a message under a key of its own: to this enclave on this machine, or from the owner. */
#pragma once

#include "base/bytes.h"

/* Each appends to `out`. A sealed message is recipe | ciphertext | tag. */
SK_RESULT sk_seal(sk_bytes plain, sk_buffer *out);
SK_RESULT sk_unseal(sk_bytes sealed, sk_buffer *out);

/* Opens ciphertext | tag under the single-use key that `secret` gives for `purpose`. */
SK_RESULT sk_open_once(sk_bytes secret, sk_bytes purpose, sk_bytes sealed, sk_buffer *out);
