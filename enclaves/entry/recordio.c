#include "recordio.h"

#include <string.h>

enum { LENGTH_SIZE = 4, SMALLEST_ELEMENT = 4 };

static int take(struct iarchive *in, size_t size, sk_bytes *taken) {
  if (in->error == SK_OK) {
    in->error = sk_take(&in->rest, size, taken);
  }
  return (int)in->error;
}

static int read_mark(struct iarchive *in, const char *tag) {
  (void)tag;
  return (int)in->error;
}

static int read_int(struct iarchive *in, const char *tag, int32_t *value) {
  sk_bytes taken;
  (void)tag;
  *value = take(in, 4, &taken) == 0 ? (int32_t)sk_load_u32(taken.data) : 0;
  return (int)in->error;
}

static int read_long(struct iarchive *in, const char *tag, int64_t *value) {
  int32_t high;
  int32_t low;
  read_int(in, tag, &high);
  read_int(in, tag, &low);
  *value = (int64_t)((uint64_t)(uint32_t)high << 32 | (uint32_t)low);
  return (int)in->error;
}

static int read_bool(struct iarchive *in, const char *tag, int32_t *value) {
  sk_bytes taken;
  (void)tag;
  if (in->last_bool_optional && in->rest.size == 0) {
    *value = SK_BOOL_ABSENT;
  } else {
    *value = take(in, 1, &taken) == 0 && taken.data[0] != 0;
  }
  return (int)in->error;
}

static int read_buffer(struct iarchive *in, const char *tag, struct buffer *value) {
  sk_bytes taken = {0};
  if (read_int(in, tag, &value->len) == 0 && value->len != -1) {
    take(in, (uint32_t)value->len, &taken);
  }
  value->buff = taken.data;
  return (int)in->error;
}

static int read_string(struct iarchive *in, const char *tag, char **value) {
  struct buffer bytes;
  read_buffer(in, tag, &bytes);
  *value = (char *)bytes.buff;
  return (int)in->error;
}

/* A negative count is a null or empty vector to ZooKeeper, and passes through. */
static int read_count(struct iarchive *in, const char *tag, int32_t *count) {
  if (read_int(in, tag, count) == 0 && *count > 0 &&
      (size_t)*count > in->rest.size / SMALLEST_ELEMENT) {
    in->error = SK_E_MALFORMED;
    *count = 0;
  }
  return (int)in->error;
}

void *sk_archive_vector(struct iarchive *in, int32_t *count, size_t element_size) {
  void *elements = NULL;
  if (*count > 0) {
    in->error = sk_arena_allocate(in->arena, (size_t)*count * element_size, &elements);
    *count = elements ? *count : 0;
  }
  return elements;
}

struct iarchive sk_archive_reader(sk_bytes input, sk_arena *arena) {
  return (struct iarchive){read_mark,   read_mark,     read_count,    read_mark,
                           read_bool,   read_int,      read_long,     read_buffer,
                           read_string, .rest = input, .arena = arena};
}

static int write_mark(struct oarchive *out, const char *tag) {
  (void)out;
  (void)tag;
  return 0;
}

static int write_int(struct oarchive *out, const char *tag, const int32_t *value) {
  (void)tag;
  return (int)sk_buffer_append_u32(out->out, (uint32_t)*value);
}

static int write_long(struct oarchive *out, const char *tag, const int64_t *value) {
  (void)tag;
  SK_TRY(sk_buffer_append_u32(out->out, (uint32_t)((uint64_t)*value >> 32)));
  return (int)sk_buffer_append_u32(out->out, (uint32_t)*value);
}

static int write_bool(struct oarchive *out, const char *tag, const int32_t *value) {
  const uint8_t byte[] = {*value != 0};
  (void)tag;
  return *value == SK_BOOL_ABSENT ? 0 : (int)sk_buffer_append(out->out, SK_ARRAY(byte));
}

static int write_bytes(struct oarchive *out, sk_bytes bytes) {
  SK_TRY(sk_buffer_append_u32(out->out, bytes.data ? (uint32_t)bytes.size : UINT32_MAX));
  return (int)sk_buffer_append(out->out, bytes);
}

static int write_buffer(struct oarchive *out, const char *tag, const struct buffer *value) {
  (void)tag;
  return write_bytes(out, sk_jute_buffer_bytes(value));
}

static int write_string(struct oarchive *out, const char *tag, char **value) {
  (void)tag;
  return write_bytes(out, sk_string_bytes(*value));
}

struct oarchive sk_archive_writer(sk_buffer *out) {
  return (struct oarchive){write_mark, write_mark, write_int,    write_mark,   write_bool,
                           write_int,  write_long, write_buffer, write_string, .out = out};
}

sk_bytes sk_string_bytes(const char *string) {
  const uint8_t *data = (const uint8_t *)string;
  return (sk_bytes){data, data ? sk_load_u32(data - LENGTH_SIZE) : 0};
}

sk_bytes sk_jute_buffer_bytes(const struct buffer *buffer) {
  return (sk_bytes){buffer->buff, buffer->buff ? (size_t)buffer->len : 0};
}

sk_error sk_string_new(sk_arena *arena, sk_bytes bytes, char **string) {
  void *memory;
  *string = NULL;
  if (bytes.data) {
    SK_TRY(sk_arena_allocate(arena, LENGTH_SIZE + bytes.size, &memory));
    sk_store_u32(memory, (uint32_t)bytes.size);
    *string = memcpy((char *)memory + LENGTH_SIZE, bytes.data, bytes.size);
  }
  return SK_OK;
}

struct buffer sk_jute_buffer_of(sk_bytes borrowed) {
  return (struct buffer){borrowed.data ? (int32_t)borrowed.size : -1, borrowed.data};
}
