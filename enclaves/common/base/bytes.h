/*
 * The only code that moves through untrusted bytes: a bounded reader and a growing writer.
 * Integers are big-endian.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "error.h"

/* A borrowed run of bytes. Reading takes from its front. */
typedef struct {
  const uint8_t *data;
  size_t size;
} sk_bytes;

#define SK_LITERAL(text) ((sk_bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define SK_ARRAY(array) ((sk_bytes){(array), sizeof(array)})
#define SK_STRUCT(value) ((sk_bytes){(const uint8_t *)&(value), sizeof(value)})

bool sk_equal(sk_bytes a, sk_bytes b);
bool sk_starts_with(sk_bytes bytes, sk_bytes prefix);

/* Each fails with SK_E_MALFORMED if `from` is too short. */
SK_RESULT sk_take(sk_bytes *from, size_t size, sk_bytes *taken);
SK_RESULT sk_take_copy(sk_bytes *from, size_t size, void *copy);
#define SK_TAKE(from, value) sk_take_copy((from), sizeof(value), &(value))
SK_RESULT sk_take_u32(sk_bytes *from, uint32_t *value);
SK_RESULT sk_take_u64(sk_bytes *from, uint64_t *value);
/* A 32-bit length, then that many bytes. */
SK_RESULT sk_take_sized(sk_bytes *from, sk_bytes *taken);

/* A field is a 32-bit tag, then the same. */
SK_RESULT sk_take_field(sk_bytes *from, uint32_t *tag, sk_bytes *value);

/* Takes `prefix` if `from` starts with it. */
bool sk_skip(sk_bytes *from, sk_bytes prefix);

/* Takes everything before the first `separator`, and drops the separator. Returns whether there
 * was one; if not, it takes all. */
bool sk_take_until(sk_bytes *from, uint8_t separator, sk_bytes *taken);

uint32_t sk_load_u32(const uint8_t from[4]);
void sk_store_u32(uint8_t to[4], uint32_t value);
/* Unlike memcpy, it takes null pointers if there is nothing to copy. */
void sk_copy(void *to, sk_bytes from);
void sk_wipe(void *memory, size_t size);

/* Owned bytes; all zeros is an empty buffer. Whatever leaves a buffer is wiped. */
typedef struct {
  uint8_t *data;
  size_t size;
  size_t capacity;
} sk_buffer;

#define SK_LOCAL_BUFFER(name) SK_CLEANUP(sk_buffer_free) sk_buffer name = {0}

/* The bytes from offset `start` on. Valid until the buffer next changes. */
sk_bytes sk_buffer_from(const sk_buffer *buffer, size_t start);

/* Makes room for `size` more bytes, so that adding them moves nothing. */
SK_RESULT sk_buffer_reserve(sk_buffer *buffer, size_t size);
/* Adds `size` bytes for the caller to fill. `added` is valid until the buffer next changes. */
SK_RESULT sk_buffer_extend(sk_buffer *buffer, size_t size, uint8_t **added);
/* `bytes` must not point into `buffer`. */
SK_RESULT sk_buffer_append(sk_buffer *buffer, sk_bytes bytes);
SK_RESULT sk_buffer_append_u32(sk_buffer *buffer, uint32_t value);
/* These write what sk_take_sized and sk_take_field read. */
SK_RESULT sk_buffer_append_sized(sk_buffer *buffer, sk_bytes bytes);
SK_RESULT sk_buffer_append_field(sk_buffer *buffer, uint32_t tag, sk_bytes value);

/* Keeps the first `size` bytes. */
void sk_buffer_truncate(sk_buffer *buffer, size_t size);
/* Drops the first `size` bytes, and gives a large allocation back once it is empty. */
void sk_buffer_consume(sk_buffer *buffer, size_t size);
void sk_buffer_free(sk_buffer *buffer);
