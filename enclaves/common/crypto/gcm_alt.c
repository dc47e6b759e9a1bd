/* Mbed TLS's AES-GCM, on IPP. TLS records need only the one-shot calls. */
#include <mbedtls/gcm.h>

void mbedtls_gcm_init(mbedtls_gcm_context *ctx) { sk_wipe(ctx, sizeof *ctx); }

void mbedtls_gcm_free(mbedtls_gcm_context *ctx) { sk_wipe(ctx, sizeof *ctx); }

int mbedtls_gcm_setkey(mbedtls_gcm_context *ctx, mbedtls_cipher_id_t cipher,
                       const unsigned char *key, unsigned int keybits) {
  bool done =
      cipher == MBEDTLS_CIPHER_ID_AES && sk_gcm_init(ctx, (sk_bytes){key, keybits / 8}) == SK_OK;
  return done ? 0 : MBEDTLS_ERR_GCM_BAD_INPUT;
}

int mbedtls_gcm_crypt_and_tag(mbedtls_gcm_context *ctx, int mode, size_t length,
                              const unsigned char *iv, size_t iv_len, const unsigned char *add,
                              size_t add_len, const unsigned char *input, unsigned char *output,
                              size_t tag_len, unsigned char *tag) {
  bool done =
      mode == MBEDTLS_GCM_ENCRYPT && iv_len == SK_GCM_NONCE_SIZE && tag_len == SK_TAG_SIZE &&
      sk_gcm_seal(ctx, iv, (sk_bytes){add, add_len}, (sk_bytes){input, length}, output, tag) ==
          SK_OK;
  return done ? 0 : MBEDTLS_ERR_GCM_BAD_INPUT;
}

int mbedtls_gcm_auth_decrypt(mbedtls_gcm_context *ctx, size_t length, const unsigned char *iv,
                             size_t iv_len, const unsigned char *add, size_t add_len,
                             const unsigned char *tag, size_t tag_len, const unsigned char *input,
                             unsigned char *output) {
  bool done = iv_len == SK_GCM_NONCE_SIZE && tag_len == SK_TAG_SIZE &&
              sk_gcm_open(ctx, iv, (sk_bytes){add, add_len}, (sk_bytes){input, length}, output,
                          tag) == SK_OK;
  return done ? 0 : MBEDTLS_ERR_GCM_AUTH_FAILED;
}
