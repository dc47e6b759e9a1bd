#include "server.h"

#include <mbedtls/psa_util.h>
#include <stdlib.h>

#include "certificate.h"

static SK_RESULT load_certificates(sk_bytes fields, sk_field tag, mbedtls_x509_crt *list) {
  for (sk_bytes der; sk_field_next(&fields, tag, &der);) {
    SK_TRY(sk_certificate_parse(list, der));
  }
  return list->raw.len > 0 ? SK_OK : SK_E_MALFORMED;
}

/* A client with several certificates chooses by these. */
static SK_RESULT load_ca_names(sk_bytes fields, sk_buffer *names) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt cas = {0};
  SK_TRY(load_certificates(fields, SK_FIELD_CLIENT_CA, &cas));
  for (const mbedtls_x509_crt *ca = &cas; ca; ca = ca->next) {
    const uint8_t size[] = {(uint8_t)(ca->subject_raw.len >> 8), (uint8_t)ca->subject_raw.len};
    SK_TRY(sk_buffer_append(names, SK_ARRAY(size)));
    SK_TRY(sk_buffer_append(names, sk_der_bytes(&ca->subject_raw)));
  }
  if (names->size > SK_CA_NAMES_MAX) {
    sk_buffer_free(names);
  }
  return SK_OK;
}

static SK_RESULT load_key(sk_bytes fields, mbedtls_pk_context *key) {
  sk_bytes scalar;
  SK_TRY(sk_field_get(fields, SK_FIELD_TLS_KEY, SK_KEY_SIZE, &scalar));
  SK_CRYPTO(mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)));
  SK_CRYPTO(mbedtls_ecp_read_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), scalar.data,
                                 scalar.size));
  return SK_OK;
}

sk_error sk_server_new(const sk_bundle *bundle, sk_server **server) {
  sk_server *made = *server = calloc(1, sizeof *made);
  SK_ENSURE(made, SK_E_MEMORY);
  made->users = 1;
  mbedtls_ssl_config_init(&made->config);
  mbedtls_x509_crt_init(&made->chain);
  mbedtls_pk_init(&made->key);
  SK_TRY(load_certificates(bundle->fields, SK_FIELD_CERTIFICATE, &made->chain));
  SK_TRY(load_ca_names(bundle->fields, &made->ca_names));
  SK_TRY(load_key(bundle->fields, &made->key));

  SK_CRYPTO(mbedtls_ssl_config_defaults(&made->config, MBEDTLS_SSL_IS_SERVER,
                                        MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
  mbedtls_ssl_conf_rng(&made->config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);
  mbedtls_ssl_conf_authmode(&made->config, MBEDTLS_SSL_VERIFY_REQUIRED);
  mbedtls_ssl_conf_ca_chain(&made->config, &made->no_cas, NULL);
  SK_CRYPTO(mbedtls_ssl_conf_own_cert(&made->config, &made->chain, &made->key));
  return SK_OK;
}

sk_server *sk_server_retain(sk_server *server) {
  server->users++;
  return server;
}

void sk_server_release(sk_server **server) {
  sk_server *released = *server;
  *server = NULL;
  if (released && --released->users == 0) {
    mbedtls_ssl_config_free(&released->config);
    mbedtls_x509_crt_free(&released->chain);
    sk_buffer_free(&released->ca_names);
    mbedtls_pk_free(&released->key);
    free(released);
  }
}
