#include "certificate.h"
#include "check.h"

TEST(an_element_is_taken_only_if_it_is_whole_and_has_the_tag) {
  sk_bytes content;
  sk_bytes from = hex("0401aa0500");
  CHECK(!sk_der_take(&from, SK_DER_SEQUENCE, &content) && from.size == 5);
  CHECK(sk_der_take(&from, 4, &content) && sk_equal(content, hex("aa")) && from.size == 2);
  from = hex("0402aa");
  CHECK(!sk_der_take(&from, SK_DER_ANY, &content) && from.size == 3);
  from = hex("0400");
  from.size = 0;
  CHECK(!sk_der_take(&from, SK_DER_ANY, &content));
}

static bool reads_as_key(const char *digits) {
  SK_CLEANUP(mbedtls_pk_free) mbedtls_pk_context key = {0};
  sk_bytes der = hex(digits);
  unsigned char *at = (unsigned char *)der.data;
  return sk_pk_parse_subpubkey(&at, der.data + der.size, &key) == 0;
}

#define PSS "300b06092a864886f70d01010a"
#define RSA_KEY "3016021100ffffffffffffffffffffffffffffffff020103"

TEST(a_key_of_type_pss_must_hold_an_rsa_key_in_whole_bytes) {
  CHECK(reads_as_key("3028" PSS "031900" RSA_KEY));
  CHECK(!reads_as_key("3027" PSS "0318" RSA_KEY));
  CHECK(!reads_as_key("3028" PSS "041900" RSA_KEY));
  CHECK(!reads_as_key("3012" PSS "0303000500"));
}
