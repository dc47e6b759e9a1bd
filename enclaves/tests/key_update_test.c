/* Which messages count as a KeyUpdate. The lying host has a real client check the new keys. */
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include <ssl_misc.h>

#include "bundles.h"
#include "handshake.h"
#include "server.h"

typedef enum { REFUSED, TAKEN, ANSWERED } outcome;

static int count_bytes(void *sent, const unsigned char *data, size_t size) {
  *(size_t *)sent += size;
  return (int)size;
}

static outcome on(mbedtls_ssl_protocol_version version, int type, const char *digits) {
  BUNDLE(golden_fields());
  SK_CLEANUP(sk_server_release) sk_server *server = NULL;
  SK_CLEANUP(mbedtls_ssl_free) mbedtls_ssl_context ssl = {0};
  sk_bytes record = hex(digits);
  size_t sent = 0;
  CHECK_OK(sk_server_new(bundle, &server));
  CHECK(mbedtls_ssl_setup(&ssl, &server->config) == 0);
  mbedtls_ssl_set_bio(&ssl, &sent, count_bytes, NULL, NULL);
  ssl.session = ssl.session_negotiate;
  ssl.session_negotiate = NULL;
  ssl.session->ciphersuite = MBEDTLS_TLS1_3_AES_128_GCM_SHA256;
  ssl.transform_application = ssl.transform_negotiate;
  ssl.transform_negotiate = NULL;
  ssl.transform_application->ivlen = 12;
  ssl.tls_version = version;
  ssl.in_msgtype = type;
  ssl.in_msglen = record.size;
  memcpy(ssl.in_msg, record.data, record.size);
  return sk_key_update(&ssl) != SK_OK ? REFUSED : sent > 0 ? ANSWERED : TAKEN;
}

TEST(a_key_update_is_answered_if_it_asks_and_any_other_unexpected_message_is_refused) {
  const mbedtls_ssl_protocol_version tls13 = MBEDTLS_SSL_VERSION_TLS1_3;
  const int handshake = MBEDTLS_SSL_MSG_HANDSHAKE;
  CHECK(on(tls13, handshake, "1800000100") == TAKEN);
  CHECK(on(tls13, handshake, "1800000101") == ANSWERED);
  CHECK(on(MBEDTLS_SSL_VERSION_TLS1_2, handshake, "1800000100") == REFUSED);
  CHECK(on(tls13, MBEDTLS_SSL_MSG_CHANGE_CIPHER_SPEC, "1800000100") == REFUSED);
  CHECK(on(tls13, handshake, "1800000102") == REFUSED);
  CHECK(on(tls13, handshake, "0400000100") == REFUSED);
  CHECK(on(tls13, handshake, "18000001001800000100") == REFUSED);
}
