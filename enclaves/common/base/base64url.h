/* base64url without padding (RFC 4648, section 5). For ciphertext only: it is not constant-time. */
#pragma once

#include "bytes.h"

static inline size_t sk_base64url_encoded_size(size_t size) { return (size * 4 + 2) / 3; }
static inline size_t sk_base64url_decoded_size(size_t size) { return size * 3 / 4; }

/* `out` may overlap `bytes`, if both end at the same address. */
void sk_base64url_encode(sk_bytes bytes, uint8_t *out);

/* Returns whether `text` is the one encoding of what it decodes to. */
bool sk_base64url_decode(sk_bytes text, uint8_t *out);
