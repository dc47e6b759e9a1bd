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

/* The build has Mbed TLS's handshake call these, in place of its functions with "mbedtls" for "sk".
 */
int sk_x509_crt_parse_der(mbedtls_x509_crt *sent, const unsigned char *der, size_t size);
int sk_x509_crt_verify_restartable(mbedtls_x509_crt *sent, mbedtls_x509_crt *cas,
                                   mbedtls_x509_crl *crls, const mbedtls_x509_crt_profile *profile,
                                   const char *host, uint32_t *flags,
                                   int (*callback)(void *, mbedtls_x509_crt *, int, uint32_t *),
                                   void *context, mbedtls_x509_crt_restart_ctx *never);
void sk_ssl_pend_fatal_alert(mbedtls_ssl_context *ssl, unsigned char alert, int code);
