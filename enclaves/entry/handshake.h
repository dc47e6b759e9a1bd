/*
 * Runs Mbed TLS's handshake a step at a time, with our own steps for the client's certificate.
 * Only this file and key_update.c use its internals. A result is 0, one of its negative codes, or
 * an sk_error, which it passes up as it does its own.
 */
#pragma once

#include "tls.h"

/* Call it once `tls->ssl` is set up. */
void sk_handshake_begin(sk_tls *tls);

/* Goes as far as the input allows. A client that fails gets an alert. */
int sk_handshake_run(sk_tls *tls);

/* TLS 1.3's KeyUpdate (key_update.c). Call it when a read has met an unexpected message. If this
 * succeeds, reading can go on. */
SK_RESULT sk_key_update(mbedtls_ssl_context *ssl);
