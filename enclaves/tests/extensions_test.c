/* Extensions that no library would write. The Java tests have the sound ones. */
#include "check.h"
#include "trust.h"

static sk_error on(const char *digits) {
  sk_bytes list = hex(digits);
  const mbedtls_x509_crt certificate = {.v3_ext = {.len = list.size, .p = (uint8_t *)list.data}};
  const mbedtls_x509_crt *chain[] = {&certificate};
  return sk_extensions_check((sk_chain){chain, 1});
}

TEST(an_extension_counts_by_its_whole_id_and_by_the_value_of_its_flag) {
  CHECK_OK(on("300c300a0603551d0f0101ff0400"));
  CHECK_OK(on("300c300a0603551d630101000400"));
  CHECK(on("300c300a0603551d630101010400") == SK_E_CERTIFICATE_EXTENSION);
  CHECK(on("300d300b0604551d0f010101ff0400") == SK_E_CERTIFICATE_EXTENSION);
  CHECK(on("300a300806010f0101ff0400") == SK_E_CERTIFICATE_EXTENSION);
  CHECK(on("300730050603551d0f") == SK_E_CERTIFICATE_MALFORMED);
}

TEST(policy_constraints_that_cannot_be_read_are_not_met) {
  CHECK_OK(on("300e300c0603551d2404053003800101"));
  CHECK_OK(on("300e300c0603551d2404053003810100")); /* they only inhibit mappings */
  CHECK(on("300e300c0603551d2404053003800100") == SK_E_CERTIFICATE_POLICY);
  CHECK(on("300f300d0603551d240406300480020100") == SK_E_CERTIFICATE_POLICY);
  CHECK(on("300b30090603551d2404020500") == SK_E_CERTIFICATE_POLICY);
}
