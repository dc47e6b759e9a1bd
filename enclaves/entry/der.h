/* Reads the parts of a certificate that Mbed TLS keeps only as bytes. */
#pragma once

#include <mbedtls/x509.h>

#include "base/bytes.h"

enum { SK_DER_ANY = -1, SK_DER_SEQUENCE = MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE };

static inline sk_bytes sk_der_bytes(const mbedtls_x509_buf *buffer) {
  return (sk_bytes){buffer->p, buffer->len};
}

/* Takes the content of the next element, if that is whole and has `tag`. */
bool sk_der_take(sk_bytes *from, int tag, sk_bytes *content);
