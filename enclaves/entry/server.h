/* The TLS server that one bundle describes. It outlives the bundle while connections use it. */
#pragma once

#include <mbedtls/ssl.h>

#include "provisioning/bundle.h"

/* With more bytes of names than fit in a message, clients are told none. */
enum { SK_CA_NAMES_MAX = MBEDTLS_SSL_OUT_CONTENT_LEN - 1024 };

typedef struct {
  size_t users;
  mbedtls_ssl_config config;
  mbedtls_x509_crt chain;
  mbedtls_x509_crt no_cas; /* Mbed TLS wants a list, and trust.c does not use it */
  sk_buffer ca_names;      /* as a CertificateRequest has them */
  mbedtls_pk_context key;
} sk_server;

/* The caller is the first user, and releases `*server` in any case. */
SK_RESULT sk_server_new(const sk_bundle *bundle, sk_server **server);
sk_server *sk_server_retain(sk_server *server);
void sk_server_release(sk_server **server);
