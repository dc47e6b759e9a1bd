/* Any bytes as a client's certificates, and as a CA's name constraints. */
#include "certificate.h"
#include "fuzzer.h"
#include "golden_bundle.h"
#include "trust.h"

/* The fuzzer cannot sign, so the checks that follow a good signature are called directly. */
void fuzz(sk_bytes input) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt sent = {0};
  sk_bytes der;
  for (int i = 0; i < 2; i++) {
    if (sk_take_sized(&input, &der) != SK_OK || sk_certificate_parse(&sent, der) != SK_OK) {
      return;
    }
  }
  const mbedtls_x509_crt *path[] = {&sent, sent.next};
  sk_error error = sk_extensions_check((sk_chain){path, SK_COUNT(path)});
  CHECK(error == SK_OK || error >= SK_E_CERTIFICATE_MALFORMED);
  error = sk_constraints_check(input, &sent);
  CHECK(error == SK_OK || error == SK_E_CERTIFICATE_NAME);
  CHECK_OK(sk_certificate_facts(&sent, test_buffer()));
  CHECK(sk_trust_check(&sent, fuzz_bundle(), 0) != SK_OK); /* that bundle has no CA */
}

/* Permits a host, a mailbox, a URI and addresses, and excludes the subjects below O=x. */
#define CONSTRAINTS                                                    \
  "3033a01d3003820178300481024078300486022e78300a87080a000000ff000000" \
  "a1123010a40e300c310a3008060355040a0c0178"

void fuzz_seeds(void (*add)(sk_bytes)) {
  sk_bytes pair = message("xx", GOLDEN_ALICE, GOLDEN_BOB);
  add(joined((sk_bytes){pair.data + 4, pair.size - 4}, hex(CONSTRAINTS)));
}
