#include "proof.h"

#include <mbedtls/psa_util.h>
#include <mbedtls/rsa.h>

#include "check.h"

#define CONTEXT                                                      \
  "                                                                " \
  "TLS 1.3, client CertificateVerify\0"

static void mersenne(mbedtls_mpi *number, size_t bits) {
  CHECK(!mbedtls_mpi_lset(number, 1) && !mbedtls_mpi_shift_l(number, bits) &&
        !mbedtls_mpi_sub_int(number, number, 1));
}

/* From two well-known primes, which is quick. */
static void make_key(mbedtls_pk_context *key) {
  SK_CLEANUP(mbedtls_mpi_free) mbedtls_mpi p = {0};
  SK_CLEANUP(mbedtls_mpi_free) mbedtls_mpi q = {0};
  SK_CLEANUP(mbedtls_mpi_free) mbedtls_mpi e = {0};
  mersenne(&p, 607);
  mersenne(&q, 521);
  CHECK(mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_RSA)) == 0);
  CHECK(!mbedtls_mpi_lset(&e, 65537) &&
        !mbedtls_rsa_import(mbedtls_pk_rsa(*key), NULL, &p, &q, NULL, &e));
  CHECK(mbedtls_rsa_complete(mbedtls_pk_rsa(*key)) == 0);
}

/* Whether an RSA key's signature over `covered` passes as `scheme` for the transcript "abc". */
static bool passes(bool tls13, uint32_t scheme, mbedtls_pk_type_t padding, sk_bytes covered,
                   uint32_t size_error) {
  SK_CLEANUP(mbedtls_pk_free) mbedtls_pk_context key = {0};
  sk_buffer *body = test_buffer();
  uint8_t hash[SK_HASH_SIZE];
  uint8_t signature[256];
  size_t size;
  make_key(&key);
  CHECK_OK(sk_sha256(covered, hash));
  CHECK(mbedtls_pk_sign_ext(padding, &key, MBEDTLS_MD_SHA256, hash, sizeof hash, signature,
                            sizeof signature, &size, mbedtls_psa_get_random,
                            MBEDTLS_PSA_RANDOM_STATE) == 0);
  CHECK_OK(sk_buffer_append_u32(body, scheme << 16 | ((uint32_t)size + size_error)));
  CHECK_OK(sk_buffer_append(body, (sk_bytes){signature, size}));
  return sk_proof_check(tls13, sk_buffer_from(body, 0), text("abc"), &key) == SK_OK;
}

TEST(a_proof_counts_only_for_its_transcript_its_version_and_its_scheme) {
  const sk_bytes in_context = SK_LITERAL(CONTEXT "abc");
  CHECK(passes(false, 0x0401, MBEDTLS_PK_RSA, text("abc"), 0));
  CHECK(passes(false, 0x0804, MBEDTLS_PK_RSASSA_PSS, text("abc"), 0));
  CHECK(passes(true, 0x0804, MBEDTLS_PK_RSASSA_PSS, in_context, 0));
  CHECK(!passes(false, 0x0401, MBEDTLS_PK_RSA, text("abd"), 0));
  CHECK(!passes(true, 0x0804, MBEDTLS_PK_RSASSA_PSS, text("abc"), 0));
  CHECK(!passes(true, 0x0401, MBEDTLS_PK_RSA, in_context, 0));
  CHECK(!passes(false, 0x0401, MBEDTLS_PK_RSA, text("abc"), 1));
  const uint32_t others[] = {0x0403, 0x0804, 0x0501, 0x0201, 0x0807, 0x0000};
  for (size_t i = 0; i < SK_COUNT(others); i++) {
    CHECK(!passes(false, others[i], MBEDTLS_PK_RSA, text("abc"), 0));
  }
}
