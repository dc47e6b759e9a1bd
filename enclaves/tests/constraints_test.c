/* Constraints that no library would write. The Java tests have the sound ones. */
#include "constraints.h"

#include "certificate.h"
#include "check.h"
#include "golden_bundle.h"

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
