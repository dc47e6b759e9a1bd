#include "certificate.h"

#include <mbedtls/oid.h>

#include "check.h"

TEST(a_certificate_is_valid_from_its_first_second_to_its_last) {
  mbedtls_x509_crt certificate = {.valid_from = {2024, 2, 29, 12, 0, 0},
                                  .valid_to = {2100, 3, 1, 0, 0, 1}};
  const uint64_t first = 1709208000;
  const uint64_t last = 4107542401;
  CHECK(sk_certificate_check_dates(&certificate, first - 1) == SK_E_CERTIFICATE_FUTURE);
  CHECK(sk_certificate_check_dates(&certificate, first) == SK_OK);
  CHECK(sk_certificate_check_dates(&certificate, last) == SK_OK);
  CHECK(sk_certificate_check_dates(&certificate, last + 1) == SK_E_CERTIFICATE_EXPIRED);
  CHECK(sk_certificate_check_dates(&certificate, UINT64_MAX) == SK_E_CERTIFICATE_EXPIRED);
}

static bool names_a_unit(const char *attribute_type) {
  const mbedtls_x509_crt certificate = {
      .subject = {.oid = {.len = strlen(attribute_type), .p = (uint8_t *)attribute_type},
                  .val = {.tag = MBEDTLS_ASN1_UTF8_STRING, .len = 3, .p = (uint8_t *)"Ops"}}};
  sk_buffer *facts = test_buffer();
  CHECK_OK(sk_certificate_facts(&certificate, facts));
  return sk_field_has(sk_buffer_from(facts, 0), (sk_field)SK_FACT_OU, text("Ops"));
}

TEST(no_other_attribute_of_a_subject_passes_for_its_unit) {
  CHECK(names_a_unit(MBEDTLS_OID_AT_ORG_UNIT));
  CHECK(!names_a_unit(MBEDTLS_OID_AT_ORGANIZATION));
}

static bool counts_as_name(int kind, const char *name) {
  const mbedtls_x509_crt certificate = {
      .subject_alt_names = {
          .buf = {MBEDTLS_ASN1_CONTEXT_SPECIFIC | kind, strlen(name), (uint8_t *)name}}};
  sk_buffer *facts = test_buffer();
  CHECK_OK(sk_certificate_facts(&certificate, facts));
  return sk_field_has(sk_buffer_from(facts, 0), (sk_field)SK_FACT_NAME, text(name));
}

TEST(no_kind_of_alternative_name_passes_for_another) {
  const int kinds[] = {MBEDTLS_X509_SAN_DNS_NAME, MBEDTLS_X509_SAN_RFC822_NAME,
                       MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER};
  const char *names[] = {"a.example", "ann@a.example", "https://ann@a.example"};
  for (size_t i = 0; i < SK_COUNT(kinds) * SK_COUNT(names); i++) {
    CHECK(counts_as_name(kinds[i / 3], names[i % 3]) == (i / 3 == i % 3));
  }
}
