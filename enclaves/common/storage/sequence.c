#include "sequence.h"

enum { WIDTH = 10, MAX_SIZE = 11 };

static sk_bytes format(int32_t number, uint8_t text[MAX_SIZE]) {
  uint32_t rest = number < 0 ? 0U - (uint32_t)number : (uint32_t)number;
  size_t size = number <= -1000000000 ? MAX_SIZE : WIDTH;
  for (size_t i = size; i-- > 0; rest /= 10) {
    text[i] = (uint8_t)('0' + rest % 10);
  }
  if (number < 0) {
    text[0] = '-';
  }
  return (sk_bytes){text, size};
}

sk_error sk_sequence_number(sk_keys *keys, sk_bytes stored, uint32_t number, sk_buffer *out,
                            sk_node nodes[2]) {
  SK_LOCAL_BUFFER(path);
  uint8_t text[MAX_SIZE];
  SK_TRY(sk_path_decrypt(keys, stored, true, &path, &nodes[0]));
  SK_TRY(sk_buffer_append(&path, format((int32_t)number, text)));
  return sk_path_encrypt(keys, sk_buffer_from(&path, 0), false, out, &nodes[1]);
}

bool sk_sequence_is_number(sk_bytes text) {
  uint8_t expected[MAX_SIZE];
  sk_bytes digits = text;
  bool negative = sk_skip(&digits, SK_LITERAL("-"));
  uint32_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    value = value * 10 + digits.data[i] - '0';
  }
  return sk_equal(text, format((int32_t)(negative ? 0U - value : value), expected));
}
