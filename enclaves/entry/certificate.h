/* One certificate: reading it, its dates, and what the policy can ask about it. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "provisioning/bundle.h"

/* Appends a copy of `der` to `list`. Its extensions are judged later, if it comes to be relied on.
 */
SK_RESULT sk_certificate_parse(mbedtls_x509_crt *list, sk_bytes der);

/* The build has Mbed TLS read a certificate's key with this, which adds keys of type RSA-PSS. */
int sk_pk_parse_subpubkey(unsigned char **at, const unsigned char *end, mbedtls_pk_context *key);

/* Fails unless it is valid at `now`, in seconds since 1970. Built without a clock, as an enclave
 * must build it, Mbed TLS would accept any date. */
SK_RESULT sk_certificate_check_dates(const mbedtls_x509_crt *certificate, uint64_t now);

/* The owner revokes public keys, since anyone can alter the bytes of an ECDSA signature and so the
 * hash of a whole certificate. */
SK_RESULT sk_certificate_check_revoked(const mbedtls_x509_crt *certificate,
                                       const sk_bundle *bundle);

/* Appends the sized type and the sized text of each attribute, whatever kind of string holds it. */
SK_RESULT sk_certificate_flatten_name(const mbedtls_x509_name *name, sk_buffer *flat);

/* Appends what the policy can ask about a certificate, as fields with sk_fact tags. */
SK_RESULT sk_certificate_facts(const mbedtls_x509_crt *certificate, sk_buffer *facts);
