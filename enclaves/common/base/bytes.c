#include "bytes.h"

#include <stdlib.h>
#include <string.h>

enum {
  BUFFER_MIN = 256,
  BUFFER_KEPT = 16 << 10, /* the most that an empty buffer holds on to */
  BUFFER_MAX = 1 << 30,   /* keeps every size within the int that Jute and IPP count in */
};

bool sk_equal(sk_bytes a, sk_bytes b) { return a.size == b.size && sk_starts_with(a, b); }

bool sk_starts_with(sk_bytes bytes, sk_bytes prefix) {
  return bytes.size >= prefix.size &&
         (prefix.size == 0 || memcmp(bytes.data, prefix.data, prefix.size) == 0);
}

static void advance(sk_bytes *from, size_t size) {
  if (size > 0) {
    from->data += size;
    from->size -= size;
  }
}

sk_error sk_take(sk_bytes *from, size_t size, sk_bytes *taken) {
  SK_ENSURE(size <= from->size, SK_E_MALFORMED);
  *taken = (sk_bytes){from->data, size};
  advance(from, size);
  return SK_OK;
}

sk_error sk_take_copy(sk_bytes *from, size_t size, void *copy) {
  sk_bytes taken;
  SK_TRY(sk_take(from, size, &taken));
  memcpy(copy, taken.data, size);
  return SK_OK;
}

sk_error sk_take_u32(sk_bytes *from, uint32_t *value) {
  sk_bytes taken;
  SK_TRY(sk_take(from, 4, &taken));
  *value = sk_load_u32(taken.data);
  return SK_OK;
}

sk_error sk_take_u64(sk_bytes *from, uint64_t *value) {
  sk_bytes taken;
  SK_TRY(sk_take(from, 8, &taken));
  *value = (uint64_t)sk_load_u32(taken.data) << 32 | sk_load_u32(taken.data + 4);
  return SK_OK;
}

sk_error sk_take_sized(sk_bytes *from, sk_bytes *taken) {
  uint32_t size;
  SK_TRY(sk_take_u32(from, &size));
  return sk_take(from, size, taken);
}

sk_error sk_take_field(sk_bytes *from, uint32_t *tag, sk_bytes *value) {
  SK_TRY(sk_take_u32(from, tag));
  return sk_take_sized(from, value);
}

bool sk_skip(sk_bytes *from, sk_bytes prefix) {
  bool found = sk_starts_with(*from, prefix);
  advance(from, found ? prefix.size : 0);
  return found;
}

bool sk_take_until(sk_bytes *from, uint8_t separator, sk_bytes *taken) {
  const uint8_t *found = from->size > 0 ? memchr(from->data, separator, from->size) : NULL;
  *taken = (sk_bytes){from->data, found ? (size_t)(found - from->data) : from->size};
  advance(from, found ? taken->size + 1 : taken->size);
  return found != NULL;
}

uint32_t sk_load_u32(const uint8_t from[4]) {
  return (uint32_t)from[0] << 24 | (uint32_t)from[1] << 16 | (uint32_t)from[2] << 8 | from[3];
}

void sk_store_u32(uint8_t to[4], uint32_t value) {
  to[0] = (uint8_t)(value >> 24);
  to[1] = (uint8_t)(value >> 16);
  to[2] = (uint8_t)(value >> 8);
  to[3] = (uint8_t)value;
}

void sk_copy(void *to, sk_bytes from) {
  if (from.size > 0) {
    memcpy(to, from.data, from.size);
  }
}

void sk_wipe(void *memory, size_t size) {
  if (memory && size > 0) {
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory"); /* the compiler must keep the stores */
  }
}

sk_bytes sk_buffer_from(const sk_buffer *buffer, size_t start) {
  sk_bytes bytes = {buffer->data, buffer->size};
  advance(&bytes, start < bytes.size ? start : bytes.size);
  return bytes;
}

/* Kept out of its many callers, whose code would be several times as large. */
__attribute__((noinline)) static SK_RESULT grow(sk_buffer *buffer, size_t needed) {
  size_t capacity = BUFFER_MIN;
  while (capacity < needed) {
    capacity *= 2;
  }
  sk_buffer larger = {malloc(capacity), buffer->size, capacity};
  SK_ENSURE(larger.data, SK_E_MEMORY);
  sk_copy(larger.data, sk_buffer_from(buffer, 0));
  sk_buffer_free(buffer);
  *buffer = larger;
  return SK_OK;
}

sk_error sk_buffer_reserve(sk_buffer *buffer, size_t size) {
  SK_ENSURE(size <= BUFFER_MAX - buffer->size, SK_E_MEMORY);
  bool fits = buffer->data && size <= buffer->capacity - buffer->size;
  return fits ? SK_OK : grow(buffer, buffer->size + size);
}

sk_error sk_buffer_extend(sk_buffer *buffer, size_t size, uint8_t **added) {
  SK_TRY(sk_buffer_reserve(buffer, size));
  *added = buffer->data + buffer->size;
  buffer->size += size;
  return SK_OK;
}

sk_error sk_buffer_append(sk_buffer *buffer, sk_bytes bytes) {
  uint8_t *added;
  SK_TRY(sk_buffer_extend(buffer, bytes.size, &added));
  sk_copy(added, bytes);
  return SK_OK;
}

sk_error sk_buffer_append_u32(sk_buffer *buffer, uint32_t value) {
  uint8_t *added;
  SK_TRY(sk_buffer_extend(buffer, 4, &added));
  sk_store_u32(added, value);
  return SK_OK;
}

sk_error sk_buffer_append_sized(sk_buffer *buffer, sk_bytes bytes) {
  SK_TRY(sk_buffer_append_u32(buffer, (uint32_t)bytes.size));
  return sk_buffer_append(buffer, bytes);
}

sk_error sk_buffer_append_field(sk_buffer *buffer, uint32_t tag, sk_bytes value) {
  SK_TRY(sk_buffer_append_u32(buffer, tag));
  return sk_buffer_append_sized(buffer, value);
}

void sk_buffer_truncate(sk_buffer *buffer, size_t size) {
  if (buffer->data && size < buffer->size) {
    sk_wipe(buffer->data + size, buffer->size - size);
    buffer->size = size;
  }
}

void sk_buffer_consume(sk_buffer *buffer, size_t size) {
  sk_bytes rest = sk_buffer_from(buffer, size);
  if (size > 0 && rest.size > 0) {
    memmove(buffer->data, rest.data, rest.size);
  }
  sk_buffer_truncate(buffer, rest.size);
  if (rest.size == 0 && buffer->capacity > BUFFER_KEPT) {
    sk_buffer_free(buffer);
  }
}

void sk_buffer_free(sk_buffer *buffer) {
  sk_buffer_truncate(buffer, 0);
  free(buffer->data);
  *buffer = (sk_buffer){0};
}
