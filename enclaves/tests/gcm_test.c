/* The AES-GCM that protects TLS records. */
#include <mbedtls/gcm.h>

#include "check.h"

static const uint8_t ZEROS[SK_KEY_SIZE];

typedef struct {
  mbedtls_gcm_context gcm;
  uint8_t text[SK_BLOCK_SIZE];
  uint8_t tag[SK_TAG_SIZE];
} record;

static bool seals(record *r, int mode, size_t nonce_size, size_t tag_size) {
  return mbedtls_gcm_crypt_and_tag(&r->gcm, mode, sizeof r->text, ZEROS, nonce_size, NULL, 0, ZEROS,
                                   r->text, tag_size, r->tag) == 0;
}

static bool opens(record *r, size_t nonce_size, size_t tag_size) {
  uint8_t plain[sizeof r->text];
  return mbedtls_gcm_auth_decrypt(&r->gcm, sizeof r->text, ZEROS, nonce_size, NULL, 0, r->tag,
                                  tag_size, r->text, plain) == 0;
}

TEST(gcm_takes_only_an_aes_key_and_seals_only_as_tls_does) {
  record r = {0};
  CHECK(!seals(&r, MBEDTLS_GCM_ENCRYPT, 12, 16)); /* it has no key yet */
  CHECK(mbedtls_gcm_setkey(&r.gcm, MBEDTLS_CIPHER_ID_ARIA, ZEROS, 256) != 0);
  CHECK(mbedtls_gcm_setkey(&r.gcm, MBEDTLS_CIPHER_ID_AES, ZEROS, 64) != 0);
  CHECK(mbedtls_gcm_setkey(&r.gcm, MBEDTLS_CIPHER_ID_AES, ZEROS, 256) == 0);
  CHECK(!seals(&r, MBEDTLS_GCM_DECRYPT, 12, 16));
  CHECK(!seals(&r, MBEDTLS_GCM_ENCRYPT, 13, 16));
  CHECK(!seals(&r, MBEDTLS_GCM_ENCRYPT, 12, 8));
}

TEST(a_record_opens_only_with_its_whole_tag) {
  record r = {0};
  CHECK(mbedtls_gcm_setkey(&r.gcm, MBEDTLS_CIPHER_ID_AES, ZEROS, 256) == 0);
  CHECK(seals(&r, MBEDTLS_GCM_ENCRYPT, 12, 16));
  CHECK(opens(&r, 12, 16));
  CHECK(!opens(&r, 13, 16));
  CHECK(!opens(&r, 12, 8));
  r.tag[15] ^= 1;
  CHECK(!opens(&r, 12, 16));
}
