#include "crypto.h"

#include <ippcp.h>
#include <mbedtls/hkdf.h>
#include <mbedtls/sha256.h>
#include <psa/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"

#define AES(aes) ((IppsAESSpec *)(aes)->state)
#define CMAC(cmac) ((IppsAES_CMACState *)(cmac)->state)
#define GCM(gcm) ((IppsAES_GCMState *)(gcm)->state)

/* Every CPU with SGX has these. The mask may add to them, never take away. */
static const uint64_t REQUIRED_FEATURES =
    ippCPUID_MMX | ippCPUID_SSE | ippCPUID_SSE2 | ippCPUID_SSE3 | ippCPUID_SSSE3 | ippCPUID_SSE41 |
    ippCPUID_SSE42 | ippCPUID_MOVBE | ippCPUID_AES | ippCPUID_CLMUL | ippCPUID_AVX |
    ippAVX_ENABLEDBYOS | ippCPUID_RDRAND | ippCPUID_F16C | ippCPUID_AVX2;
static const uint64_t OPTIONAL_FEATURES =
    ippCPUID_AVX2VAES | ippCPUID_AVX2VCLMUL | ippCPUID_ADCOX | ippCPUID_SHA;

sk_error sk_crypto_start(uint64_t cpu_features) {
  uint64_t features = REQUIRED_FEATURES | (cpu_features & OPTIONAL_FEATURES);
  SK_CRYPTO(ippcpSetCpuFeatures(features | ippCPUID_NOCHECK));
  SK_CRYPTO(psa_crypto_init());
  return SK_OK;
}

/* Mbed TLS takes all its randomness from here. */
psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context,
                                             uint8_t *output, size_t output_size,
                                             size_t *output_length) {
  sk_platform_random(output, output_size);
  *output_length = output_size;
  return PSA_SUCCESS;
}

sk_error sk_sha256(sk_bytes input, uint8_t hash[SK_HASH_SIZE]) {
  SK_CRYPTO(mbedtls_sha256(input.data, input.size, hash, 0));
  return SK_OK;
}

/* IPP's code for AVX2, which its dispatcher would choose too. That would also link code for other
 * processors, in which the build cannot rule out instructions that SGX forbids. */
__typeof__(ippsHashMessage_rmf) l9_ippsHashMessage_rmf;
__typeof__(ippsHashMethod_SHA256_TT) l9_ippsHashMethod_SHA256_TT;

sk_error sk_sha256_public(sk_bytes input, uint8_t hash[SK_HASH_SIZE]) {
  const IppsHashMethod *method = l9_ippsHashMethod_SHA256_TT();
  SK_CRYPTO(l9_ippsHashMessage_rmf(input.data, (int)input.size, hash, method));
  return SK_OK;
}

/* Its frame takes the place of those of the caller's last call. IPP hashes in about 1.5 KiB. */
static __attribute__((noinline)) void wipe_stack(void) {
  uint8_t frames[2048];
  sk_wipe(frames, sizeof frames);
}

sk_error sk_sha256_quick(sk_bytes input, uint8_t hash[SK_HASH_SIZE]) {
  const sk_error error = sk_sha256_public(input, hash);
  wipe_stack();
  return error;
}

/* Any 16 bytes, as one vector register. */
typedef uint64_t lanes __attribute__((vector_size(SK_BLOCK_SIZE), aligned(1), may_alias));

void sk_block_xor(sk_block *into, const uint8_t *other) { *(lanes *)into ^= *(const lanes *)other; }

bool sk_block_equal(const sk_block *one, const uint8_t *other) {
  lanes difference = *(const lanes *)one ^ *(const lanes *)other;
  return (difference[0] | difference[1]) == 0;
}

/* Doubling in GF(2^128), without a branch on the secret top bit. */
static void double_block(sk_block *block) {
  uint64_t half[2];
  memcpy(half, block->bytes, sizeof half);
  uint64_t high = __builtin_bswap64(half[0]);
  uint64_t low = __builtin_bswap64(half[1]);
  half[0] = __builtin_bswap64(high << 1 | low >> 63);
  half[1] = __builtin_bswap64(low << 1 ^ (-(high >> 63) & 0x87));
  memcpy(block->bytes, half, sizeof half);
}

sk_error sk_cmac_init(sk_cmac *cmac, sk_bytes key) {
  SK_CRYPTO(ippsAES_CMACInit(key.data, (int)key.size, CMAC(cmac), sizeof cmac->state));
  return SK_OK;
}

sk_error sk_cmac_of(sk_cmac *cmac, sk_bytes input, sk_block *mac) {
  SK_CRYPTO(ippsAES_CMACUpdate(input.data, (int)input.size, CMAC(cmac)));
  SK_CRYPTO(ippsAES_CMACFinal(mac->bytes, SK_BLOCK_SIZE, CMAC(cmac)));
  return SK_OK;
}

sk_block sk_cmac_chain(sk_cmac *cmac, sk_block state, sk_bytes input) {
  if (ippsAES_CMACUpdate(state.bytes, SK_BLOCK_SIZE, CMAC(cmac)) != ippStsNoErr ||
      sk_cmac_of(cmac, input, &state) != SK_OK) {
    abort();
  }
  return state;
}

sk_error sk_gcm_init(sk_gcm *gcm, sk_bytes key) {
  SK_CRYPTO(ippsAES_GCMInit(key.data, (int)key.size, GCM(gcm), sizeof gcm->state));
  return SK_OK;
}

static SK_RESULT gcm_run(sk_gcm *gcm, bool seal, const uint8_t *nonce, sk_bytes associated,
                         sk_bytes input, uint8_t *out, uint8_t *tag) {
  SK_CRYPTO(
      ippsAES_GCMStart(nonce, SK_GCM_NONCE_SIZE, associated.data, (int)associated.size, GCM(gcm)));
  if (input.size > 0) {
    SK_CRYPTO((seal ? ippsAES_GCMEncrypt : ippsAES_GCMDecrypt)(input.data, out, (int)input.size,
                                                               GCM(gcm)));
  }
  SK_CRYPTO(ippsAES_GCMGetTag(tag, SK_TAG_SIZE, GCM(gcm)));
  return SK_OK;
}

/* Lets `text` stand only if it was computed without error and its tag is the given one. */
static SK_RESULT check_tag(sk_error error, const sk_block *computed, const uint8_t *given,
                           uint8_t *text, size_t size) {
  if (error == SK_OK && !sk_block_equal(computed, given)) {
    error = SK_E_INTEGRITY;
  }
  if (error != SK_OK) {
    sk_wipe(text, size);
  }
  return error;
}

sk_error sk_gcm_seal(sk_gcm *gcm, const uint8_t nonce[SK_GCM_NONCE_SIZE], sk_bytes associated,
                     sk_bytes input, uint8_t *out, uint8_t tag[SK_TAG_SIZE]) {
  return gcm_run(gcm, true, nonce, associated, input, out, tag);
}

sk_error sk_gcm_open(sk_gcm *gcm, const uint8_t nonce[SK_GCM_NONCE_SIZE], sk_bytes associated,
                     sk_bytes input, uint8_t *out, const uint8_t tag[SK_TAG_SIZE]) {
  sk_block computed;
  sk_error error = gcm_run(gcm, false, nonce, associated, input, out, computed.bytes);
  return check_tag(error, &computed, tag, out, input.size);
}

sk_error sk_single_key_derive(sk_single_key *single, sk_bytes secret, sk_bytes purpose) {
  SK_CRYPTO(mbedtls_hkdf(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), NULL, 0, secret.data,
                         secret.size, purpose.data, purpose.size, (uint8_t *)single->key,
                         SK_KEY_SIZE));
  return sk_gcm_init(&single->gcm, SK_STRUCT(single->key));
}

void sk_single_key_wipe(sk_single_key *single) { sk_wipe(single, sizeof *single); }

/* ECB is the raw block cipher here, which XAES derives its keys with. */
static SK_RESULT encrypt_blocks(const sk_aes *aes, sk_block *blocks, int count) {
  SK_CRYPTO(
      ippsAESEncryptECB((uint8_t *)blocks, (uint8_t *)blocks, count * SK_BLOCK_SIZE, AES(aes)));
  return SK_OK;
}

sk_error sk_xaes_init(sk_xaes *xaes, sk_bytes key) {
  SK_CRYPTO(ippsAESInit(key.data, (int)key.size, AES(&xaes->aes), sizeof xaes->aes.state));
  xaes->k1 = (sk_block){0};
  SK_TRY(encrypt_blocks(&xaes->aes, &xaes->k1, 1));
  double_block(&xaes->k1);
  return SK_OK;
}

/* The key of one message, from the first half of its nonce. */
static SK_RESULT xaes_derive(sk_single_key *message, const sk_xaes *xaes, const uint8_t *nonce) {
  for (uint8_t i = 0; i < 2; i++) {
    message->key[i] = (sk_block){{0, i + 1, 'X', 0}};
    memcpy(message->key[i].bytes + 4, nonce, SK_GCM_NONCE_SIZE);
    sk_block_xor(&message->key[i], xaes->k1.bytes);
  }
  SK_TRY(encrypt_blocks(&xaes->aes, message->key, 2));
  return sk_gcm_init(&message->gcm, SK_STRUCT(message->key));
}

sk_error sk_xaes_seal(const sk_xaes *xaes, const uint8_t nonce[SK_XAES_NONCE_SIZE],
                      sk_bytes associated, sk_bytes plain, sk_buffer *out) {
  SK_CLEANUP(sk_single_key_wipe) sk_single_key message;
  uint8_t *sealed;
  SK_TRY(xaes_derive(&message, xaes, nonce));
  SK_TRY(sk_buffer_extend(out, plain.size + SK_TAG_SIZE, &sealed));
  return sk_gcm_seal(&message.gcm, nonce + SK_GCM_NONCE_SIZE, associated, plain, sealed,
                     sealed + plain.size);
}

sk_error sk_xaes_open(const sk_xaes *xaes, const uint8_t nonce[SK_XAES_NONCE_SIZE],
                      sk_bytes associated, sk_bytes sealed, sk_buffer *out) {
  SK_CLEANUP(sk_single_key_wipe) sk_single_key message;
  sk_bytes text;
  uint8_t *plain;
  SK_ENSURE(sealed.size >= SK_TAG_SIZE, SK_E_INTEGRITY);
  SK_TRY(sk_take(&sealed, sealed.size - SK_TAG_SIZE, &text));
  SK_TRY(xaes_derive(&message, xaes, nonce));
  SK_TRY(sk_buffer_extend(out, text.size, &plain));
  return sk_gcm_open(&message.gcm, nonce + SK_GCM_NONCE_SIZE, associated, text, plain, sealed.data);
}

sk_error sk_siv_init(sk_siv *siv, sk_bytes key) {
  const sk_block zero = {0};
  sk_bytes mac_key;
  SK_TRY(sk_take(&key, key.size / 2, &mac_key));
  SK_TRY(sk_cmac_init(&siv->cmac, mac_key));
  SK_TRY(sk_xaes_init(&siv->chain, mac_key));
  SK_CRYPTO(ippsAESInit(key.data, (int)key.size, AES(&siv->aes), sizeof siv->aes.state));
  return sk_cmac_of(&siv->cmac, SK_ARRAY(zero.bytes), &siv->initial);
}

sk_error sk_siv_absorb(sk_siv *siv, sk_block *state, sk_bytes associated) {
  sk_block mac;
  SK_TRY(sk_cmac_of(&siv->cmac, associated, &mac));
  double_block(state);
  sk_block_xor(state, mac.bytes);
  return SK_OK;
}

/* The last step of S2V. */
static SK_RESULT siv_of(sk_siv *siv, sk_block state, const uint8_t *text, size_t size,
                        sk_block *iv) {
  if (size >= SK_BLOCK_SIZE) {
    SK_CRYPTO(ippsAES_CMACUpdate(text, (int)(size - SK_BLOCK_SIZE), CMAC(&siv->cmac)));
    sk_block_xor(&state, text + size - SK_BLOCK_SIZE);
  } else {
    sk_block padded = {0};
    memcpy(padded.bytes, text, size);
    padded.bytes[size] = 0x80;
    double_block(&state);
    sk_block_xor(&state, padded.bytes);
  }
  return sk_cmac_of(&siv->cmac, SK_ARRAY(state.bytes), iv);
}

static SK_RESULT siv_ctr(const sk_siv *siv, sk_block counter, uint8_t *text, size_t size) {
  counter.bytes[8] &= 0x7f;
  counter.bytes[12] &= 0x7f;
  /* With bit 31 clear, no text of ours carries out of the low 32 bits. */
  SK_CRYPTO(ippsAESEncryptCTR(text, text, (int)size, AES(&siv->aes), counter.bytes, 32));
  return SK_OK;
}

sk_error sk_siv_seal(sk_siv *siv, sk_block state, uint8_t *text, size_t size, sk_block *iv) {
  SK_TRY(siv_of(siv, state, text, size, iv));
  return siv_ctr(siv, *iv, text, size);
}

sk_error sk_siv_open(sk_siv *siv, sk_block state, uint8_t *text, size_t size, sk_block iv) {
  sk_block computed;
  SK_TRY(siv_ctr(siv, iv, text, size));
  return check_tag(siv_of(siv, state, text, size, &computed), &computed, iv.bytes, text, size);
}

typedef struct {
  sk_block blocks[SK_SHORT_TEXTS_MAX * SK_SHORT_BLOCKS_MAX];
  int count;
} block_batch;

static void batch_wipe(block_batch *batch) {
  sk_wipe(batch->blocks, batch->count * sizeof(sk_block));
}

/* As siv_ctr. */
static SK_RESULT ctr_many(const sk_siv *siv, sk_short_text *texts, size_t count) {
  SK_CLEANUP(batch_wipe) block_batch stream;
  stream.count = 0;
  for (size_t i = 0; i < count; i++) {
    for (uint32_t k = 0; k < texts[i].blocks; k++) {
      sk_block *counter = &stream.blocks[stream.count++];
      *counter = texts[i].iv;
      counter->bytes[8] &= 0x7f;
      sk_store_u32(counter->bytes + 12, (sk_load_u32(texts[i].iv.bytes + 12) & INT32_MAX) + k);
    }
  }
  SK_TRY(stream.count > 0 ? encrypt_blocks(&siv->aes, stream.blocks, stream.count) : SK_OK);
  for (size_t i = 0, used = 0; i < count; i++) {
    for (size_t k = 0; k < texts[i].blocks; k++) {
      sk_block_xor(&texts[i].text[k], stream.blocks[used++].bytes);
    }
  }
  return SK_OK;
}

/* As siv_of. The CMACs of all texts advance a block at a time, and end together. */
static SK_RESULT siv_of_many(const sk_siv *siv, sk_block state, const sk_short_text *texts,
                             block_batch *macs) {
  size_t left = 0;
  for (int i = 0; i < macs->count; i++) {
    left = texts[i].blocks > left ? texts[i].blocks : left;
  }
  sk_block_xor(&state, siv->chain.k1.bytes);
  for (; left > 0; left--) {
    for (int i = 0; i < macs->count; i++) {
      if (texts[i].blocks <= left) {
        macs->blocks[i] = (sk_block){0};
      }
      if (texts[i].blocks >= left) {
        sk_block_xor(&macs->blocks[i], texts[i].text[texts[i].blocks - left].bytes);
      }
      if (left == 1) {
        sk_block_xor(&macs->blocks[i], state.bytes);
      }
    }
    SK_TRY(encrypt_blocks(&siv->chain.aes, macs->blocks, macs->count));
  }
  return SK_OK;
}

sk_error sk_siv_open_many(sk_siv *siv, sk_block state, sk_short_text *texts, size_t count) {
  SK_CLEANUP(batch_wipe) block_batch macs;
  macs.count = (int)count;
  SK_TRY(ctr_many(siv, texts, count));
  SK_TRY(siv_of_many(siv, state, texts, &macs));
  for (size_t i = 0; i < count; i++) {
    if (texts[i].blocks == 0 || !sk_block_equal(&macs.blocks[i], texts[i].iv.bytes)) {
      sk_wipe(&texts[i], sizeof texts[i]);
    }
  }
  return SK_OK;
}
