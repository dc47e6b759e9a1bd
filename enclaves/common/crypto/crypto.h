/* AES modes on Intel IPP Crypto, and hashing on Mbed TLS. IPP's contexts must not be copied. */
#pragma once

#include <stdalign.h>

#include "base/bytes.h"

enum {
  SK_BLOCK_SIZE = 16,
  SK_KEY_SIZE = 32,
  SK_HASH_SIZE = 32,
  SK_GCM_NONCE_SIZE = 12,
  SK_XAES_NONCE_SIZE = 24,
  SK_TAG_SIZE = 16,
};

typedef struct {
  uint8_t bytes[SK_BLOCK_SIZE];
} sk_block;

void sk_block_xor(sk_block *into, const uint8_t *other);
/* In constant time. */
bool sk_block_equal(const sk_block *one, const uint8_t *other);

/* Storage for IPP, which checks that it is large enough. */
typedef struct {
  alignas(16) uint8_t state[1024];
} sk_aes;
typedef struct {
  alignas(16) uint8_t state[1024];
} sk_cmac;
typedef struct {
  alignas(16) uint8_t state[1024];
} sk_gcm;

/* Picks IPP's code for this CPU. A false mask can crash the enclave, but cannot select AES by
 * table look-ups, which would leak keys through the cache. */
SK_RESULT sk_crypto_start(uint64_t cpu_features);

SK_RESULT sk_sha256(sk_bytes input, uint8_t hash[SK_HASH_SIZE]);
/* Several times faster, but it can leave some of `input` on the stack. */
SK_RESULT sk_sha256_public(sk_bytes input, uint8_t hash[SK_HASH_SIZE]);
/* Almost as fast, and then it wipes that part of the stack. */
SK_RESULT sk_sha256_quick(sk_bytes input, uint8_t hash[SK_HASH_SIZE]);

SK_RESULT sk_cmac_init(sk_cmac *cmac, sk_bytes key);
SK_RESULT sk_cmac_of(sk_cmac *cmac, sk_bytes input, sk_block *mac);
/* The MAC of `state` and then `input`. IPP fails only without a key, which ends the enclave. */
sk_block sk_cmac_chain(sk_cmac *cmac, sk_block state, sk_bytes input);

/* In both directions `out` takes input.size bytes, and is input.data or does not overlap it.
 * Opening fails with SK_E_INTEGRITY, and then `out` is wiped. */
SK_RESULT sk_gcm_init(sk_gcm *gcm, sk_bytes key);
SK_RESULT sk_gcm_seal(sk_gcm *gcm, const uint8_t nonce[SK_GCM_NONCE_SIZE], sk_bytes associated,
                      sk_bytes input, uint8_t *out, uint8_t tag[SK_TAG_SIZE]);
SK_RESULT sk_gcm_open(sk_gcm *gcm, const uint8_t nonce[SK_GCM_NONCE_SIZE], sk_bytes associated,
                      sk_bytes input, uint8_t *out, const uint8_t tag[SK_TAG_SIZE]);

/* A GCM key that serves one message, and is then wiped. */
typedef struct {
  sk_block key[2];
  sk_gcm gcm;
} sk_single_key;

/* By HKDF-SHA-256 without a salt. */
SK_RESULT sk_single_key_derive(sk_single_key *single, sk_bytes secret, sk_bytes purpose);
void sk_single_key_wipe(sk_single_key *single);

/* XAES-256-GCM (c2sp.org/XAES-256-GCM). A sealed message is ciphertext, then tag. Both functions
 * append to `out`, into which no other argument may point. */
typedef struct {
  sk_aes aes;
  sk_block k1;
} sk_xaes;

SK_RESULT sk_xaes_init(sk_xaes *xaes, sk_bytes key);
SK_RESULT sk_xaes_seal(const sk_xaes *xaes, const uint8_t nonce[SK_XAES_NONCE_SIZE],
                       sk_bytes associated, sk_bytes plain, sk_buffer *out);
SK_RESULT sk_xaes_open(const sk_xaes *xaes, const uint8_t nonce[SK_XAES_NONCE_SIZE],
                       sk_bytes associated, sk_bytes sealed, sk_buffer *out);

/* AES-SIV (RFC 5297). Start with a copy of `initial`, absorb each piece of associated data into
 * it, then seal or open `text` in place. A text that fails to open is wiped. */
typedef struct {
  sk_cmac cmac;
  sk_xaes chain; /* the same key once more: its `k1` is CMAC's first subkey */
  sk_aes aes;
  sk_block initial;
} sk_siv;

SK_RESULT sk_siv_init(sk_siv *siv, sk_bytes key);
SK_RESULT sk_siv_absorb(sk_siv *siv, sk_block *state, sk_bytes associated);
SK_RESULT sk_siv_seal(sk_siv *siv, sk_block state, uint8_t *text, size_t size, sk_block *iv);
SK_RESULT sk_siv_open(sk_siv *siv, sk_block state, uint8_t *text, size_t size, sk_block iv);

/* A short sealed text of whole blocks. */
enum { SK_SHORT_BLOCKS_MAX = 4, SK_SHORT_TEXTS_MAX = 32 };
typedef struct {
  sk_block iv;
  sk_block text[SK_SHORT_BLOCKS_MAX];
  size_t blocks; /* 0 if there is no text */
} sk_short_text;

/* Opens up to SK_SHORT_TEXTS_MAX in a few calls of the cipher, which can then work on many blocks
 * side by side. One that fails its check becomes all zeros. */
SK_RESULT sk_siv_open_many(sk_siv *siv, sk_block state, sk_short_text *texts, size_t count);
