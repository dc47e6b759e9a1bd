/*
 * A node's data: version 1 | kind 1 | flags 2 | key id 4 | nonce 24 | ciphertext | tag 16, by
 * XAES-256-GCM, bound to the node. A value whose `data` is NULL is ZooKeeper's null.
 */
#pragma once

#include "path.h"

enum { SK_PAYLOAD_OVERHEAD = 48 };

/* Each takes `value` and points it at the result: into `out`, which must be empty, or unchanged
 * where ZooKeeper keeps the value in clear. */

/* Fails with SK_E_INVALID for a quota value outside the quota grammar. */
SK_RESULT sk_payload_encrypt(sk_keys *keys, const sk_node *node, sk_bytes *value, sk_buffer *out);

/* Fails with SK_E_INTEGRITY, or with SK_E_UNKNOWN_KEY if another replica may have the key. */
SK_RESULT sk_payload_decrypt(sk_keys *keys, const sk_node *node, sk_bytes *value, sk_buffer *out);

/* Moves the payload of the pending node `from` to `to`, which is `from` with `number` appended. */
SK_RESULT sk_payload_renumber(sk_keys *keys, const sk_node *from, const sk_node *to,
                              uint32_t number, sk_bytes *value, sk_buffer *out);

/* Turns the nonce of a pending payload into the one that it gets with `number`. */
SK_RESULT sk_payload_number_nonce(sk_keys *keys, uint32_t number,
                                  uint8_t nonce[SK_XAES_NONCE_SIZE]);

/* The nonce that a stored value claims to have, or zeros if it has none. */
const uint8_t *sk_payload_nonce(const sk_node *node, sk_bytes value);

/* Turns the length of a stored value into that of the client's. */
SK_RESULT sk_payload_plain_length(const sk_node *node, int32_t *length);
