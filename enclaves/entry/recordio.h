/*
 * The archives that the generated Jute bindings read from and write to. The bindings ask for this
 * header and these member names. They are careless with hostile bytes, so the archive guards them:
 * - The first error sticks, since vector decoders drop their elements' errors.
 * - A vector's count is bounded by the bytes that are left, and a failed allocation empties it.
 * - A string is not NUL-terminated. It points just past its 32-bit length, as on the wire.
 * Strings and buffers borrow from the input. Vectors live in an arena.
 */
#pragma once

#include "arena.h"

struct buffer {
  int32_t len; /* -1 for null */
  const uint8_t *buff;
};

/* A boolean that old clients leave out. It is written as it was read: not at all. */
enum { SK_BOOL_ABSENT = -1 };

struct iarchive {
  int (*start_record)(struct iarchive *, const char *);
  int (*end_record)(struct iarchive *, const char *);
  int (*start_vector)(struct iarchive *, const char *, int32_t *);
  int (*end_vector)(struct iarchive *, const char *);
  int (*deserialize_Bool)(struct iarchive *, const char *, int32_t *);
  int (*deserialize_Int)(struct iarchive *, const char *, int32_t *);
  int (*deserialize_Long)(struct iarchive *, const char *, int64_t *);
  int (*deserialize_Buffer)(struct iarchive *, const char *, struct buffer *);
  int (*deserialize_String)(struct iarchive *, const char *, char **);
  sk_bytes rest;
  sk_arena *arena;
  bool last_bool_optional;
  sk_error error;
};

struct oarchive {
  int (*start_record)(struct oarchive *, const char *);
  int (*end_record)(struct oarchive *, const char *);
  int (*start_vector)(struct oarchive *, const char *, const int32_t *);
  int (*end_vector)(struct oarchive *, const char *);
  int (*serialize_Bool)(struct oarchive *, const char *, const int32_t *);
  int (*serialize_Int)(struct oarchive *, const char *, const int32_t *);
  int (*serialize_Long)(struct oarchive *, const char *, const int64_t *);
  int (*serialize_Buffer)(struct oarchive *, const char *, const struct buffer *);
  int (*serialize_String)(struct oarchive *, const char *, char **);
  sk_buffer *out;
};

/* The bindings' functions return an sk_error as an int. */
struct iarchive sk_archive_reader(sk_bytes input, sk_arena *arena);
struct oarchive sk_archive_writer(sk_buffer *out);

/* The build puts this in place of the bindings' calloc. */
void *sk_archive_vector(struct iarchive *in, int32_t *count, size_t element_size);

/* Between Jute's values and sk_bytes, whose `data` is NULL for null. */
sk_bytes sk_string_bytes(const char *string);
sk_bytes sk_jute_buffer_bytes(const struct buffer *buffer);
SK_RESULT sk_string_new(sk_arena *arena, sk_bytes bytes, char **string);
struct buffer sk_jute_buffer_of(sk_bytes borrowed);
