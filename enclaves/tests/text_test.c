#include <mbedtls/asn1.h>

#include "certificate.h"
#include "check.h"

static bool reads_as(int tag, const char *digits, const char *expected) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_text_append(out, tag, hex(digits)));
  return holds(out, text(expected));
}

TEST(every_kind_of_string_gives_the_same_text) {
  CHECK(reads_as(MBEDTLS_ASN1_UTF8_STRING, "6fc3a9", "oé"));
  CHECK(reads_as(MBEDTLS_ASN1_PRINTABLE_STRING, "6f70", "op"));
  CHECK(reads_as(MBEDTLS_ASN1_IA5_STRING, "6f40", "o@"));
  CHECK(reads_as(MBEDTLS_ASN1_T61_STRING, "6fe9", "oé"));
  CHECK(reads_as(MBEDTLS_ASN1_BMP_STRING, "006f00e9", "oé"));
  CHECK(reads_as(MBEDTLS_ASN1_UNIVERSAL_STRING, "0000006f000000e9", "oé"));
}

TEST(bytes_that_spell_a_name_in_another_encoding_are_not_that_name) {
  CHECK(reads_as(MBEDTLS_ASN1_BMP_STRING, "6f70", "\u6f70"));
  CHECK(reads_as(MBEDTLS_ASN1_T61_STRING, "c3a9", "Ã©"));
}

TEST(characters_on_both_sides_of_each_length_are_encoded) {
  CHECK(reads_as(MBEDTLS_ASN1_BMP_STRING, "007f008007ff0800ffff",
                 "\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xef\xbf\xbf"));
  CHECK(reads_as(MBEDTLS_ASN1_UNIVERSAL_STRING, "000100000010ffff",
                 "\xf0\x90\x80\x80\xf4\x8f\xbf\xbf"));
}

TEST(what_is_no_text_equals_no_name) {
  CHECK(reads_as(MBEDTLS_ASN1_BIT_STRING, "6f70", "\xff"));
  CHECK(reads_as(MBEDTLS_ASN1_BMP_STRING, "006f00", "\xff"));
  CHECK(reads_as(MBEDTLS_ASN1_UNIVERSAL_STRING, "00110000", "\xff"));
}
