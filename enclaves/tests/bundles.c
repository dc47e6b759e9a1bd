#include "bundles.h"

/* A P-256 key pair whose private key is the 32 bytes that count up from `first`. */
static psa_key_id_t counting_key(uint8_t first, psa_key_usage_t usage, psa_algorithm_t algorithm) {
  uint8_t scalar[SK_KEY_SIZE];
  psa_key_id_t key;
  psa_key_attributes_t kind = PSA_KEY_ATTRIBUTES_INIT;
  for (size_t i = 0; i < sizeof scalar; i++) {
    scalar[i] = (uint8_t)(first + i);
  }
  psa_set_key_type(&kind, PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
  psa_set_key_usage_flags(&kind, usage);
  psa_set_key_algorithm(&kind, algorithm);
  CHECK(psa_import_key(&kind, scalar, sizeof scalar, &key) == PSA_SUCCESS);
  return key;
}

sk_challenge golden_challenge(void) {
  sk_challenge challenge = {
      counting_key(GOLDEN_PROVISIONING_KEY_FROM, PSA_KEY_USAGE_DERIVE, PSA_ALG_ECDH),
      counting_key(GOLDEN_TLS_KEY_FROM, PSA_KEY_USAGE_EXPORT, PSA_ALG_NONE)};
  memcpy(challenge.deployment, hex(GOLDEN_DEPLOYMENT).data, SK_HASH_SIZE);
  memcpy(challenge.claims_hash, hex(GOLDEN_CLAIMS_HASH).data, SK_HASH_SIZE);
  return challenge;
}

sk_bytes golden_fields(void) {
  SK_CLEANUP(sk_challenge_clear) sk_challenge challenge = golden_challenge();
  sk_buffer *fields = test_buffer();
  CHECK_OK(sk_provision_accept(&challenge, hex(GOLDEN_DELIVERY), fields));
  return sk_buffer_from(fields, 0);
}

sk_bytes without_field(sk_bytes fields, sk_field tag) {
  sk_buffer *rest = test_buffer();
  sk_bytes value;
  for (uint32_t found; sk_take_field(&fields, &found, &value) == SK_OK;) {
    if ((found & ~SK_MUST_UNDERSTAND) != tag) {
      CHECK_OK(sk_buffer_append_u32(rest, found));
      CHECK_OK(sk_buffer_append_sized(rest, value));
    }
  }
  return sk_buffer_from(rest, 0);
}

sk_bytes with_field(sk_bytes fields, uint32_t tag, sk_bytes value) {
  sk_buffer *more = test_buffer();
  CHECK_OK(sk_buffer_append(more, fields));
  CHECK_OK(sk_buffer_append_u32(more, tag));
  CHECK_OK(sk_buffer_append_sized(more, value));
  return sk_buffer_from(more, 0);
}
