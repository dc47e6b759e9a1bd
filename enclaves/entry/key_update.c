/* TLS 1.3's KeyUpdate (RFC 8446, section 4.6.3), which Mbed TLS takes for an unexpected message. */
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include <ssl_misc.h>
#include <ssl_tls13_keys.h>
#include <string.h>

#include "handshake.h"

#define KEY_UPDATE SK_LITERAL("\x18\0\0\1\0")
#define KEY_UPDATE_REQUESTED SK_LITERAL("\x18\0\0\1\1")

/* Moves one of the session's two secrets on, and derives the keys of both directions anew. */
static SK_RESULT advance(mbedtls_ssl_context *ssl, unsigned char *secret) {
  const mbedtls_ssl_tls13_application_secrets *both = &ssl->session->app_secrets;
  const mbedtls_ssl_ciphersuite_t *suite =
      mbedtls_ssl_ciphersuite_from_id(ssl->session->ciphersuite);
  const psa_algorithm_t hash = mbedtls_md_psa_alg_from_type(suite->mac);
  const size_t size = PSA_HASH_LENGTH(hash);
  const size_t iv_size = ssl->transform_application->ivlen;
  const sk_bytes label = SK_LITERAL("traffic upd");
  uint8_t next[MBEDTLS_TLS1_3_MD_MAX_SIZE] = {0};
  mbedtls_ssl_key_set keys;
  bool failed = mbedtls_ssl_tls13_hkdf_expand_label(hash, secret, size, label.data, label.size,
                                                    NULL, 0, next, size);
  memcpy(secret, next, size);
  mbedtls_ssl_transform_free(ssl->transform_application);
  mbedtls_ssl_transform_init(ssl->transform_application);
  failed = failed ||
           mbedtls_ssl_tls13_make_traffic_keys(
               hash, both->client_application_traffic_secret_N,
               both->server_application_traffic_secret_N, size,
               mbedtls_ssl_ciphersuite_get_cipher_key_bitlen(suite) / 8, iv_size, &keys) ||
           mbedtls_ssl_tls13_populate_transform(ssl->transform_application, MBEDTLS_SSL_IS_SERVER,
                                                suite->id, &keys, ssl);
  sk_wipe(next, sizeof next);
  sk_wipe(&keys, sizeof keys);
  return failed ? SK_E_CRYPTO : SK_OK;
}

static SK_RESULT answer(mbedtls_ssl_context *ssl) {
  ssl->out_msgtype = MBEDTLS_SSL_MSG_HANDSHAKE;
  ssl->out_msglen = KEY_UPDATE.size;
  memcpy(ssl->out_msg, KEY_UPDATE.data, KEY_UPDATE.size);
  SK_ENSURE(mbedtls_ssl_write_record(ssl, true /* and send it */) == 0, SK_E_TLS);
  SK_TRY(advance(ssl, ssl->session->app_secrets.server_application_traffic_secret_N));
  mbedtls_ssl_set_outbound_transform(ssl, ssl->transform_application); /* counts from 0 again */
  return SK_OK;
}

sk_error sk_key_update(mbedtls_ssl_context *ssl) {
  const sk_bytes record = {ssl->in_msg, ssl->in_msglen}; /* whole: nothing may follow in it */
  const bool requested = sk_equal(record, KEY_UPDATE_REQUESTED);
  SK_ENSURE(ssl->tls_version == MBEDTLS_SSL_VERSION_TLS1_3 &&
                ssl->in_msgtype == MBEDTLS_SSL_MSG_HANDSHAKE &&
                (requested || sk_equal(record, KEY_UPDATE)),
            SK_E_TLS);
  SK_TRY(advance(ssl, ssl->session->app_secrets.client_application_traffic_secret_N));
  mbedtls_ssl_set_inbound_transform(ssl, ssl->transform_application);
  return requested ? answer(ssl) : SK_OK;
}
