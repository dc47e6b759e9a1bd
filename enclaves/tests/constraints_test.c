/* Constraints that no library would write. The Java tests have the sound ones. */
#include "certificate.h"
#include "check.h"
#include "golden_bundle.h"
#include "trust.h"

static sk_error on_alice(const char *digits) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt alice = {0};
  CHECK_OK(sk_certificate_parse(&alice, hex(GOLDEN_ALICE)));
  return sk_constraints_check(hex(digits), &alice);
}

TEST(constraints_that_cannot_be_read_allow_no_name) {
  CHECK_OK(on_alice("3007a1053003820178"));       /* excludes the host x */
  CHECK_OK(on_alice("300aa1083006820178800100")); /* with its minimum spelt out */
  const char *misshapen[] = {
      "",
      "0500",
      "3008a1053003820178",       /* cut short */
      "3007a1053103820178",       /* a subtree that is no sequence */
      "3004a1023000",             /* or has no base */
      "300aa1083006820178800101", /* a minimum */
      "3007a2053003820178",       /* an unknown list */
      "3009a1053003820178a000",   /* the lists in the wrong order */
      "300aa1083006a40430020500", /* a directory name that is none */
  };
  for (size_t i = 0; i < SK_COUNT(misshapen); i++) {
    CHECK(on_alice(misshapen[i]) == SK_E_CERTIFICATE_NAME);
  }
}

TEST(the_empty_directory_name_covers_every_subject) {
  CHECK_OK(on_alice("3008a0063004a4023000"));
  CHECK(on_alice("3008a1063004a4023000") == SK_E_CERTIFICATE_NAME);
}

/* Whether one permitted `base` of `kind` allows a certificate with just that alternative name. */
static bool allows(int kind, sk_bytes base, sk_bytes name) {
  const uint8_t size = (uint8_t)base.size;
  const uint8_t front[] = {0x30, size + 6, 0xa0, size + 4, 0x30, size + 2, 0x80 | kind, size};
  const mbedtls_x509_crt certificate = {
      .subject_raw = {.len = 2, .p = (uint8_t *)"\x30"},
      .subject_alt_names = {.buf = {0x80 | kind, name.size, (uint8_t *)name.data}}};
  sk_buffer *constraints = test_buffer();
  CHECK_OK(sk_buffer_append(constraints, SK_ARRAY(front)));
  CHECK_OK(sk_buffer_append(constraints, base));
  return sk_constraints_check(sk_buffer_from(constraints, 0), &certificate) == SK_OK;
}

TEST(a_name_is_compared_in_all_of_its_bytes_and_in_no_others) {
  const sk_bytes longer = text("a.b.example");
  const sk_bytes address = hex("0a000000ff00000000000000000000000000000000000000");
  CHECK(allows(MBEDTLS_X509_SAN_DNS_NAME, text("b.example"), longer));
  CHECK(!allows(MBEDTLS_X509_SAN_DNS_NAME, text("c.example"), longer));
  CHECK(!allows(MBEDTLS_X509_SAN_DNS_NAME, text(".b.example"), (sk_bytes){longer.data + 4, 7}));
  CHECK(!allows(MBEDTLS_X509_SAN_IP_ADDRESS, address, hex("0a000001")));
  CHECK(!allows(MBEDTLS_X509_SAN_REGISTERED_ID, hex("2a"), hex("2b")));
}

#define ORGANISATION(letter) "300c310a3008060355040a0c01" letter

TEST(a_directory_name_is_compared_without_regard_to_case) {
  const int kind = MBEDTLS_X509_SAN_DIRECTORY_NAME;
  CHECK(allows(kind, hex(ORGANISATION("61")), hex(ORGANISATION("41"))));
  CHECK(!allows(kind, hex(ORGANISATION("61")), hex(ORGANISATION("62"))));
}

TEST(a_kind_of_name_that_cannot_be_compared_is_refused_where_it_is_excluded_too) {
  const mbedtls_x509_crt certificate = {.subject_raw = {.len = 2, .p = (uint8_t *)"\x30"},
                                        .subject_alt_names = {.buf = {0x88, 1, (uint8_t *)"*"}}};
  CHECK(sk_constraints_check(hex("3007a105300388012a"), &certificate) == SK_E_CERTIFICATE_NAME);
}
