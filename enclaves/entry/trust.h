/* Whether a bundle trusts the certificates that a client has sent. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "provisioning/bundle.h"

/* `sent` starts with the client's own certificate. The rest may be in any order, which this
 * changes. `host_time` counts only if it is later than the bundle's. */
SK_RESULT sk_trust_check(mbedtls_x509_crt *sent, const sk_bundle *bundle, uint64_t host_time);

/* A path from the client's certificate upwards. */
typedef struct {
  const mbedtls_x509_crt **certificates;
  size_t count;
} sk_chain;

/* Fails if a CA's constraints are broken, or a critical extension is unknown. Mbed TLS has checked
 * basic constraints and the CAs' key usage. `chain` leaves out the client CA, whose extensions do
 * not count. */
SK_RESULT sk_extensions_check(sk_chain chain);

/* Fails unless every name in `certificate` obeys `constraints`, the value of that extension. */
SK_RESULT sk_constraints_check(sk_bytes constraints, const mbedtls_x509_crt *certificate);
