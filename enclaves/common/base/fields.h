/* Searches in a list of fields, such as a bundle or the facts about a client. */
#pragma once

#include "bytes.h"

/* A reader that does not know a tag with this bit must refuse. The searches below ignore it. */
#define SK_MUST_UNDERSTAND 0x80000000U

/* Moves `fields` past the next field with `tag`. Returns false when there is none. */
bool sk_field_next(sk_bytes *fields, uint32_t tag, sk_bytes *value);
/* The first field with `tag`, which must have `size` bytes. */
SK_RESULT sk_field_get(sk_bytes fields, uint32_t tag, size_t size, sk_bytes *value);
/* Moves `fields` past the next field with `tag` and exactly `value`, if there is one. */
bool sk_field_find(sk_bytes *fields, uint32_t tag, sk_bytes value);
/* Whether there is such a field. */
bool sk_field_has(sk_bytes fields, uint32_t tag, sk_bytes value);
