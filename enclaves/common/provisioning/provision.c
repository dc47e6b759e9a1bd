#include "provision.h"

#include <string.h>

#include "bundle.h"
#include "platform/platform.h"
#include "seal.h"

enum { CLAIMS_VERSION = 1, SCALAR_SIZE = 32, POINT_SIZE = 65 };

#define P256_PAIR PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1)
#define P256_PUBLIC PSA_KEY_TYPE_ECC_PUBLIC_KEY(PSA_ECC_FAMILY_SECP_R1)
#define SIGNATURE PSA_ALG_ECDSA(PSA_ALG_SHA_256)

/* What precedes a P-256 point in a DER SubjectPublicKeyInfo. */
#define SPKI_PREFIX                                                  \
  SK_LITERAL(                                                        \
      "\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08" \
      "\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00")

static void key_destroy(psa_key_id_t *key) { psa_destroy_key(*key); }

void sk_challenge_clear(sk_challenge *challenge) {
  key_destroy(&challenge->provisioning_key);
  key_destroy(&challenge->tls_key);
  *challenge = (sk_challenge){0};
}

static psa_key_attributes_t attributes(psa_key_type_t type, psa_key_usage_t usage,
                                       psa_algorithm_t algorithm) {
  psa_key_attributes_t made = PSA_KEY_ATTRIBUTES_INIT;
  psa_set_key_type(&made, type);
  psa_set_key_bits(&made, 256);
  psa_set_key_usage_flags(&made, usage);
  psa_set_key_algorithm(&made, algorithm);
  return made;
}

static SK_RESULT generate(psa_key_attributes_t kind, psa_key_id_t *key, uint8_t point[POINT_SIZE]) {
  size_t size;
  SK_CRYPTO(psa_generate_key(&kind, key));
  SK_CRYPTO(psa_export_public_key(*key, point, POINT_SIZE, &size));
  return SK_OK;
}

static SK_RESULT append_all(sk_buffer *out, const sk_bytes *parts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    SK_TRY(sk_buffer_append(out, parts[i]));
  }
  return SK_OK;
}

/* The claims are a CBOR map as interoperable RA-TLS has it, so one report serves both the owner
 * and the server certificate. */
static SK_RESULT make_claims(sk_challenge *challenge, uint8_t role, sk_bytes nonce,
                             sk_buffer *claims) {
  const uint8_t version_and_role[] = {CLAIMS_VERSION, role};
  uint8_t provisioning[POINT_SIZE];
  uint8_t tls[POINT_SIZE];
  uint8_t tls_hash[SK_HASH_SIZE];
  SK_LOCAL_BUFFER(spki);
  SK_TRY(generate(attributes(P256_PAIR, PSA_KEY_USAGE_DERIVE, PSA_ALG_ECDH),
                  &challenge->provisioning_key, provisioning));
  SK_TRY(generate(attributes(P256_PAIR, PSA_KEY_USAGE_EXPORT, PSA_ALG_NONE), &challenge->tls_key,
                  tls));
  SK_TRY(append_all(&spki, (sk_bytes[]){SPKI_PREFIX, SK_ARRAY(tls)}, 2));
  SK_TRY(sk_sha256(sk_buffer_from(&spki, 0), tls_hash));
  const sk_bytes parts[] = {
      SK_LITERAL("\xa3\x65nonce\x58\x20"),
      nonce,
      SK_LITERAL("\x6bpubkey-hash\x58\x24\x82\x01\x58\x20"),
      SK_ARRAY(tls_hash),
      SK_LITERAL("\x6csecurekeeper\x58\xa4"),
      SK_ARRAY(version_and_role),
      SK_ARRAY(challenge->deployment),
      SK_ARRAY(provisioning),
      SK_ARRAY(tls),
  };
  return append_all(claims, parts, SK_COUNT(parts));
}

sk_error sk_provision_answer(sk_challenge *challenge, uint8_t role, sk_bytes request,
                             sk_buffer *out) {
  uint8_t report_data[SK_REPORT_DATA_SIZE] = {0};
  sk_bytes nonce;
  SK_LOCAL_BUFFER(claims);
  sk_challenge_clear(challenge);
  SK_TRY(SK_TAKE(&request, challenge->deployment));
  SK_TRY(sk_take(&request, SK_CHALLENGE_NONCE_SIZE, &nonce));
  SK_TRY(make_claims(challenge, role, nonce, &claims));
  SK_TRY(sk_sha256(sk_buffer_from(&claims, 0), challenge->claims_hash));
  memcpy(report_data, challenge->claims_hash, SK_HASH_SIZE);
  SK_TRY(sk_buffer_append_sized(out, sk_buffer_from(&claims, 0)));
  return sk_platform_report(request, report_data, out);
}

/* The owner set is threshold 1 | count 1 | points, and a signature is owner's index 1 | r | s.
 * This version knows one owner of one. */
static SK_RESULT check_signatures(sk_bytes manifest, sk_bytes signatures) {
  const psa_key_attributes_t kind = attributes(P256_PUBLIC, PSA_KEY_USAGE_VERIFY_HASH, SIGNATURE);
  SK_CLEANUP(key_destroy) psa_key_id_t key = PSA_KEY_ID_NULL;
  sk_bytes owner;
  SK_ENSURE(sk_field_get(manifest, SK_FIELD_OWNERS, 2 + POINT_SIZE, &owner) == SK_OK &&
                sk_skip(&owner, SK_LITERAL("\1\1")),
            SK_E_BUNDLE_FORMAT);
  SK_ENSURE(sk_skip(&signatures, SK_LITERAL("\0")) &&
                psa_import_key(&kind, owner.data, owner.size, &key) == PSA_SUCCESS &&
                psa_verify_message(key, SIGNATURE, manifest.data, manifest.size, signatures.data,
                                   signatures.size) == PSA_SUCCESS,
            SK_E_BUNDLE_SIGNATURE);
  return SK_OK;
}

static SK_RESULT append_secrets(const sk_challenge *challenge, sk_bytes manifest, sk_bytes sender,
                                sk_bytes encrypted, sk_buffer *fields) {
  SK_LOCAL_BUFFER(shared);
  uint8_t hash[SK_HASH_SIZE];
  uint8_t *agreed;
  size_t size;
  size_t start = fields->size;
  SK_TRY(sk_buffer_extend(&shared, SCALAR_SIZE, &agreed));
  bool agrees = psa_raw_key_agreement(PSA_ALG_ECDH, challenge->provisioning_key, sender.data,
                                      sender.size, agreed, SCALAR_SIZE, &size) == PSA_SUCCESS;
  SK_TRY(sk_buffer_append(&shared, sender));
  SK_TRY(sk_buffer_append(&shared, SK_ARRAY(challenge->claims_hash)));
  bool opens =
      agrees && sk_open_once(sk_buffer_from(&shared, 0), SK_LITERAL("SecureKeeper v1 bundle"),
                             encrypted, fields) == SK_OK;
  SK_TRY(sk_sha256(sk_buffer_from(fields, start), hash));
  /* Anyone can encrypt to the enclave, so only the signed hash shows whose secrets these are. */
  return opens && sk_field_has(manifest, SK_FIELD_SECRETS_HASH, SK_ARRAY(hash))
             ? SK_OK
             : SK_E_BUNDLE_SECRETS;
}

static SK_RESULT append_tls_key(const sk_challenge *challenge, sk_buffer *fields) {
  uint8_t *scalar;
  size_t size;
  SK_TRY(sk_buffer_append_u32(fields, SK_MUST_UNDERSTAND | SK_FIELD_TLS_KEY));
  SK_TRY(sk_buffer_append_u32(fields, SCALAR_SIZE));
  SK_TRY(sk_buffer_extend(fields, SCALAR_SIZE, &scalar));
  SK_CRYPTO(psa_export_key(challenge->tls_key, scalar, SCALAR_SIZE, &size));
  return SK_OK;
}

sk_error sk_provision_accept(const sk_challenge *challenge, sk_bytes delivery, sk_buffer *fields) {
  sk_bytes manifest;
  sk_bytes signatures;
  sk_bytes sender;
  sk_bytes encrypted;
  uint8_t deployment[SK_HASH_SIZE];
  SK_ENSURE(challenge->tls_key != PSA_KEY_ID_NULL, SK_E_STALE_CHALLENGE);
  SK_TRY(sk_take_sized(&delivery, &manifest));
  SK_TRY(sk_take_sized(&delivery, &signatures));
  SK_TRY(sk_take_sized(&delivery, &sender));
  SK_TRY(sk_take_sized(&delivery, &encrypted));

  SK_TRY(sk_deployment_of(manifest, deployment));
  SK_ENSURE(sk_equal(SK_ARRAY(deployment), SK_ARRAY(challenge->deployment)),
            SK_E_BUNDLE_DEPLOYMENT);
  SK_TRY(check_signatures(manifest, signatures));
  SK_ENSURE(sk_field_has(manifest, SK_FIELD_RECIPIENT, SK_ARRAY(challenge->claims_hash)),
            SK_E_STALE_CHALLENGE);

  SK_TRY(append_tls_key(challenge, fields));
  SK_TRY(sk_buffer_append(fields, manifest));
  return append_secrets(challenge, manifest, sender, encrypted, fields);
}
