/* The number that ends a sequential name, as Java's "%010d" writes it. */
#pragma once

#include "base/bytes.h"

SK_RESULT sk_sequence_append(sk_buffer *out, int32_t number);

/* Whether sk_sequence_append writes `text` for some number. */
bool sk_sequence_is_number(sk_bytes text);
