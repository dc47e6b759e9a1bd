/* The TLS server that one bundle describes. It outlives the bundle while connections use it. */
#pragma once

#include <mbedtls/ssl.h>

#include "provisioning/bundle.h"

typedef struct {
  size_t users;
  mbedtls_ssl_config config;
  mbedtls_x509_crt chain;
  mbedtls_x509_crt client_cas;
  mbedtls_pk_context key;
} sk_server;

/* The caller is the first user, and releases `*server` in any case. */
SK_RESULT sk_server_new(const sk_bundle *bundle, sk_server **server);
sk_server *sk_server_retain(sk_server *server);
void sk_server_release(sk_server **server);
