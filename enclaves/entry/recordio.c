#include "recordio.h"

enum { SMALLEST_ELEMENT = 4 };

static int take(struct iarchive *in, size_t size, sk_bytes *taken) {
  if (in->error == SK_OK) {
    in->error = sk_take(&in->rest, size, taken);
  }
  return (int)in->error;
}

int sk_read_status(const struct iarchive *in) { return (int)in->error; }

int sk_read_Int(struct iarchive *in, int32_t *value) {
  sk_bytes taken;
  *value = take(in, 4, &taken) == 0 ? (int32_t)sk_load_u32(taken.data) : 0;
  return (int)in->error;
}

int sk_read_Long(struct iarchive *in, int64_t *value) {
  int32_t high;
  int32_t low;
  sk_read_Int(in, &high);
  sk_read_Int(in, &low);
  *value = (int64_t)((uint64_t)(uint32_t)high << 32 | (uint32_t)low);
  return (int)in->error;
}

int sk_read_Bool(struct iarchive *in, int32_t *value) {
  sk_bytes taken;
  if (in->last_bool_optional && in->rest.size == 0) {
    *value = SK_BOOL_ABSENT;
  } else {
    *value = take(in, 1, &taken) == 0 && taken.data[0] != 0;
  }
  return (int)in->error;
}

int sk_read_Buffer(struct iarchive *in, sk_bytes *value) {
  int32_t size;
  *value = (sk_bytes){0};
  if (sk_read_Int(in, &size) == 0 && size != -1) {
    take(in, (uint32_t)size, value);
  }
  return (int)in->error;
}

/* A negative count is a null or empty vector to ZooKeeper, and passes through. */
int sk_read_count(struct iarchive *in, int32_t *count) {
  if (sk_read_Int(in, count) == 0 && *count > 0 &&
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

int sk_write_Int(struct oarchive *out, const int32_t *value) {
  return (int)sk_buffer_append_u32(out->out, (uint32_t)*value);
}

int sk_write_Long(struct oarchive *out, const int64_t *value) {
  SK_TRY(sk_buffer_append_u32(out->out, (uint32_t)((uint64_t)*value >> 32)));
  return (int)sk_buffer_append_u32(out->out, (uint32_t)*value);
}

int sk_write_Bool(struct oarchive *out, const int32_t *value) {
  const uint8_t byte[] = {*value != 0};
  return *value == SK_BOOL_ABSENT ? 0 : (int)sk_buffer_append(out->out, SK_ARRAY(byte));
}

int sk_write_Buffer(struct oarchive *out, const sk_bytes *value) {
  SK_TRY(sk_buffer_append_u32(out->out, value->data ? (uint32_t)value->size : UINT32_MAX));
  return (int)sk_buffer_append(out->out, *value);
}
