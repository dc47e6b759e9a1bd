/* The number that ends a sequential name, as Java's "%010d" writes it. */
#pragma once

#include "path.h"

/* Appends the stored path that the pending one, `stored`, gets with `number`. `nodes` are what the
 * pending path leads to, and then what the new one does. */
SK_RESULT sk_sequence_number(sk_keys *keys, sk_bytes stored, uint32_t number, sk_buffer *out,
                             sk_node nodes[2]);

/* Whether `text` is how some number is written. */
bool sk_sequence_is_number(sk_bytes text);
