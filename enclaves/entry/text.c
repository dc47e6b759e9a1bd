/* The text of a string in a certificate's name. The policy compares text, in UTF-8. */
#include "certificate.h"

#define NO_TEXT SK_LITERAL("\xff")

/* The bytes of one character, or 0. As in OpenSSL, a string of single bytes is Latin-1. */
static const uint8_t CHARACTER_SIZES[256] = {
    [MBEDTLS_ASN1_PRINTABLE_STRING] = 1, [MBEDTLS_ASN1_IA5_STRING] = 1,
    [MBEDTLS_ASN1_T61_STRING] = 1,       [MBEDTLS_ASN1_BMP_STRING] = 2,
    [MBEDTLS_ASN1_UNIVERSAL_STRING] = 4,
};

static SK_RESULT append_character(sk_buffer *out, sk_bytes character) {
  static const uint8_t LEAD[] = {0x00, 0xc0, 0xe0, 0xf0};
  uint32_t code = 0;
  uint8_t utf8[4];
  for (size_t i = 0; i < character.size; i++) {
    code = code << 8 | character.data[i];
  }
  if (code > 0x10ffff) {
    return sk_buffer_append(out, NO_TEXT);
  }
  size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (size_t i = more; i > 0; i--, code >>= 6) {
    utf8[i] = 0x80 | (code & 0x3f);
  }
  utf8[0] = LEAD[more] | (uint8_t)code;
  return sk_buffer_append(out, (sk_bytes){utf8, more + 1});
}

sk_error sk_text_append(sk_buffer *out, int tag, sk_bytes value) {
  if (tag == MBEDTLS_ASN1_UTF8_STRING) {
    return sk_buffer_append(out, value);
  }
  size_t size = CHARACTER_SIZES[(uint8_t)tag];
  if (size == 0 || value.size % size != 0) {
    return sk_buffer_append(out, NO_TEXT);
  }
  for (sk_bytes character; sk_take(&value, size, &character) == SK_OK;) {
    SK_TRY(append_character(out, character));
  }
  return SK_OK;
}
