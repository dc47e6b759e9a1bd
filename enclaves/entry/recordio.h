/*
 * The archives that the generated Jute bindings read from and write to. The bindings ask for this
 * header, and the build has them call its functions. They are careless with hostile bytes, so the
 * archive guards them:
 * - The first error sticks, since vector decoders drop their elements' errors.
 * - A vector's count is bounded by the bytes that are left, and a failed allocation empties it.
 * The build gives their strings and buffers the type sk_bytes, whose `data` is NULL for null. Those
 * borrow from the input. Vectors live in an arena.
 */
#pragma once

#include "arena.h"

/* A boolean that old clients leave out. It is written as it was read: not at all. */
enum { SK_BOOL_ABSENT = -1 };

struct iarchive {
  sk_bytes rest;
  sk_arena *arena;
  bool last_bool_optional;
  sk_error error;
};

struct oarchive {
  sk_buffer *out;
};

/* Each returns an sk_error as an int, as the bindings' own functions do. */
int sk_read_Bool(struct iarchive *in, int32_t *value);
int sk_read_Int(struct iarchive *in, int32_t *value);
int sk_read_Long(struct iarchive *in, int64_t *value);
int sk_read_Buffer(struct iarchive *in, sk_bytes *value);
int sk_read_count(struct iarchive *in, int32_t *count);
/* The first error. The bindings ask at both ends of a record, and at the end of a vector. */
int sk_read_status(const struct iarchive *in);

int sk_write_Bool(struct oarchive *out, const int32_t *value);
int sk_write_Int(struct oarchive *out, const int32_t *value);
int sk_write_Long(struct oarchive *out, const int64_t *value);
int sk_write_Buffer(struct oarchive *out, const sk_bytes *value);

/* The build puts this in place of the bindings' calloc. */
void *sk_archive_vector(struct iarchive *in, int32_t *count, size_t element_size);
