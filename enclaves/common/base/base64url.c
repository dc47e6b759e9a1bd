#include "base64url.h"

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* A digit's value plus one; zero for any other byte. */
#define RUN2(c, n) [(c)] = (n), [(c) + 1] = (n) + 1
#define RUN8(c, n) \
  RUN2(c, n), RUN2((c) + 2, (n) + 2), RUN2((c) + 4, (n) + 4), RUN2((c) + 6, (n) + 6)
#define RUN10(c, n) RUN8(c, n), RUN2((c) + 8, (n) + 8)
#define RUN26(c, n) RUN8(c, n), RUN8((c) + 8, (n) + 8), RUN10((c) + 16, (n) + 16)
static const uint8_t VALUES[256] = {RUN26('A', 1), RUN26('a', 27),
                                    RUN10('0', 53), ['-'] = 63, ['_'] = 64};

static inline void encode_group(const uint8_t *bytes, size_t count, uint8_t *digits) {
  uint32_t group = 0;
  for (size_t k = 0; k < count; k++) {
    group |= (uint32_t)bytes[k] << (16 - 8 * k);
  }
  for (size_t k = 0; k <= count; k++) {
    digits[k] = (uint8_t)DIGITS[group >> (18 - 6 * k) & 63];
  }
}

void sk_base64url_encode(sk_bytes bytes, uint8_t *out) {
  size_t whole = bytes.size / 3;
  for (size_t i = 0; i < whole; i++) {
    encode_group(bytes.data + 3 * i, 3, out + 4 * i);
  }
  if (bytes.size % 3 > 0) {
    encode_group(bytes.data + 3 * whole, bytes.size % 3, out + 4 * whole);
  }
}

/* The 24 bits of up to four digits. Any higher bit means that one was no digit. */
static inline uint32_t decode_group(const uint8_t *digits, size_t count) {
  uint32_t group = 0;
  for (size_t k = 0; k < count; k++) {
    group |= (VALUES[digits[k]] - 1U) << (18 - 6 * k);
  }
  return group;
}

bool sk_base64url_decode(sk_bytes text, uint8_t *out) {
  size_t tail = text.size % 4;
  uint32_t seen = 0;
  for (size_t i = 0; i < text.size - tail; i += 4) {
    uint32_t group = decode_group(text.data + i, 4);
    seen |= group;
    *out++ = (uint8_t)(group >> 16);
    *out++ = (uint8_t)(group >> 8);
    *out++ = (uint8_t)group;
  }
  uint32_t rest = tail > 0 ? decode_group(text.data + text.size - tail, tail) : 0;
  seen |= rest;
  for (size_t k = 1; k < tail; k++, rest = rest << 8 & 0xffffff) {
    *out++ = (uint8_t)(rest >> 16);
  }
  return seen >> 24 == 0 && tail != 1 && rest == 0;
}
