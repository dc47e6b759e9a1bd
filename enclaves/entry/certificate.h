/* The checks on a client's certificates that Mbed TLS leaves to us. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "provisioning/bundle.h"

/* Mbed TLS's flags for a certificate that is not valid at `now`, in seconds since 1970. Built
 * without a clock, as an enclave must build it, it would accept any date. */
uint32_t sk_certificate_check_dates(const mbedtls_x509_crt *certificate, uint64_t now);

/* Its last valid second. */
int64_t sk_certificate_expiry(const mbedtls_x509_crt *certificate);

/* The owner revokes public keys, since anyone can alter the bytes of an ECDSA signature and so the
 * hash of a whole certificate. */
SK_RESULT sk_certificate_check_revoked(const mbedtls_x509_crt *certificate,
                                       const sk_bundle *bundle);

/* Appends what the policy can ask about a certificate, as fields with sk_fact tags. */
SK_RESULT sk_certificate_facts(const mbedtls_x509_crt *certificate, sk_buffer *facts);

/* The error that says best why verification ended with `flags`. */
sk_error sk_certificate_error(uint32_t flags);
