/*
 * The two handshake messages in which a client is asked for its certificate, and proves that it has
 * the key. They are ours, since Mbed TLS names no CAs in TLS 1.3, verifies no key of type RSA-PSS,
 * and in TLS 1.2 has neither PSS nor SHA-512.
 */
#pragma once

#include <mbedtls/pk.h>

#include "base/bytes.h"

/* Appends the body of a CertificateRequest. `ca_names` are DER names, each after a 16-bit length.
 */
SK_RESULT sk_proof_request(bool tls13, sk_bytes ca_names, sk_buffer *body);

/* Checks the body of a CertificateVerify. `transcript` is all earlier messages in TLS 1.2, and
 * their hash in TLS 1.3. */
SK_RESULT sk_proof_check(bool tls13, sk_bytes body, sk_bytes transcript, mbedtls_pk_context *key);
