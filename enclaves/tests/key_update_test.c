/* Messages that only look like a KeyUpdate. The lying host has real ones. */
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include "key_update.h"

#include "check.h"

static sk_error answer(mbedtls_ssl_protocol_version version, int type, const char *digits) {
  sk_bytes record = hex(digits);
  mbedtls_ssl_context ssl = {.tls_version = version,
                             .in_msgtype = type,
                             .in_msg = (unsigned char *)record.data,
                             .in_msglen = record.size};
  return sk_key_update(&ssl);
}

TEST(any_other_unexpected_message_ends_the_connection) {
  const mbedtls_ssl_protocol_version tls13 = MBEDTLS_SSL_VERSION_TLS1_3;
  const int handshake = MBEDTLS_SSL_MSG_HANDSHAKE;
  CHECK(answer(MBEDTLS_SSL_VERSION_TLS1_2, handshake, "1800000100") == SK_E_TLS);
  CHECK(answer(tls13, MBEDTLS_SSL_MSG_CHANGE_CIPHER_SPEC, "1800000100") == SK_E_TLS);
  CHECK(answer(tls13, handshake, "1800000102") == SK_E_TLS);
  CHECK(answer(tls13, handshake, "0400000100") == SK_E_TLS);
  CHECK(answer(tls13, handshake, "18000001001800000100") == SK_E_TLS);
}
