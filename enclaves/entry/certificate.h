/* One certificate: reading it, its dates, and what the policy can ask about it. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "policy/policy.h"

enum { SK_DER_ANY = -1, SK_DER_SEQUENCE = MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE };

static inline sk_bytes sk_der_bytes(const mbedtls_x509_buf *buffer) {
  return (sk_bytes){buffer->p, buffer->len};
}

/* Takes the content of the next element, if that is whole and has `tag` (der.c). */
bool sk_der_take(sk_bytes *from, int tag, sk_bytes *content);

/* Appends a copy of `der` to `list`. Its extensions are judged later, if it comes to be relied on.
 */
SK_RESULT sk_certificate_parse(mbedtls_x509_crt *list, sk_bytes der);

/* The build has Mbed TLS read a certificate's key with this, which adds keys of type RSA-PSS. */
int sk_pk_parse_subpubkey(unsigned char **at, const unsigned char *end, mbedtls_pk_context *key);

/* Fails unless it is valid at `now`, in seconds since 1970. Built without a clock, as an enclave
 * must build it, Mbed TLS would accept any date. */
SK_RESULT sk_certificate_check_dates(const mbedtls_x509_crt *certificate, uint64_t now);

/* Appends the text that `value` holds as the ASN.1 type `tag`, in UTF-8 (text.c). What is no text
 * gets a byte that UTF-8 never has, so that it equals no name in a policy. */
SK_RESULT sk_text_append(sk_buffer *out, int tag, sk_bytes value);

/* Appends the sized type and the sized text of each attribute, whatever kind of string holds it. */
SK_RESULT sk_certificate_flatten_name(const mbedtls_x509_name *name, sk_buffer *flat);

/* Appends what the policy can ask about a certificate, as fields with sk_fact tags. */
SK_RESULT sk_certificate_facts(const mbedtls_x509_crt *certificate, sk_buffer *facts);
