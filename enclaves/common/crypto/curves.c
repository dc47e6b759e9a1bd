#include "curves.h"

#include <ippcp.h>
#include <stdlib.h>

#include "base/bytes.h"

enum { SIZE = 32, POINT_SIZE = 1 + 2 * SIZE };

typedef int sk_ecp_random(void *context, unsigned char *out, size_t size);

void Hacl_Curve25519_crypto_scalarmult(uint8_t *result, uint8_t *scalar, uint8_t *point);

/* Everest leaves the scalar and its ladder on the stack, within 2 KiB. */
__attribute__((noinline)) static void wipe_stack(void) {
  uint8_t below[4096];
  sk_wipe(below, sizeof below);
}

int sk_ecp_mul(mbedtls_ecp_group *group, mbedtls_ecp_point *result, const mbedtls_mpi *scalar,
               const mbedtls_ecp_point *point, sk_ecp_random *random, void *context) {
  uint8_t secret[SIZE];
  uint8_t base[SIZE];
  uint8_t product[SIZE];
  size_t size;
  if (group->id != MBEDTLS_ECP_DP_CURVE25519) {
    return mbedtls_ecp_mul(group, result, scalar, point, random, context);
  }
  bool failed =
      mbedtls_ecp_check_privkey(group, scalar) ||
      mbedtls_ecp_check_pubkey(group, point) || /* refuses those of low order */
      mbedtls_mpi_write_binary_le(scalar, secret, SIZE) ||
      mbedtls_ecp_point_write_binary(group, point, MBEDTLS_ECP_PF_UNCOMPRESSED, &size, base, SIZE);
  if (!failed) {
    Hacl_Curve25519_crypto_scalarmult(product, secret, base);
    wipe_stack();
    failed = mbedtls_ecp_point_read_binary(group, result, product, SIZE);
  }
  sk_wipe(secret, SIZE);
  sk_wipe(product, SIZE);
  return failed ? MBEDTLS_ERR_ECP_INVALID_KEY : 0;
}

int sk_ecp_mul_restartable(mbedtls_ecp_group *group, mbedtls_ecp_point *result,
                           const mbedtls_mpi *scalar, const mbedtls_ecp_point *point,
                           sk_ecp_random *random, void *context, mbedtls_ecp_restart_ctx *never) {
  return sk_ecp_mul(group, result, scalar, point, random, context);
}

/* IPP's contexts, each of a size that it names. */
enum { FIELD, CURVE, SCRATCH, SCALAR, FIRST, SECOND, PART_COUNT };

/* The caller frees the parts in any case. */
static SK_RESULT p256_init(void *part[PART_COUNT]) {
  int size;
  SK_CRYPTO(ippsGFpGetSize(8 * SIZE, &size) || !(part[FIELD] = malloc((size_t)size)));
  SK_CRYPTO(ippsGFpInitFixed(8 * SIZE, ippsGFpMethod_p256r1(), part[FIELD]));
  SK_CRYPTO(ippsGFpECGetSize(part[FIELD], &size) || !(part[CURVE] = malloc((size_t)size)));
  SK_CRYPTO(ippsGFpECInitStd256r1(part[FIELD], part[CURVE]));
  SK_CRYPTO(ippsGFpECScratchBufferSize(1, part[CURVE], &size) ||
            !(part[SCRATCH] = malloc((size_t)size)));
  SK_CRYPTO(ippsBigNumGetSize(SIZE / 4, &size) || !(part[SCALAR] = malloc((size_t)size)));
  SK_CRYPTO(ippsBigNumInit(SIZE / 4, part[SCALAR]));
  for (int i = FIRST; i <= SECOND; i++) {
    SK_CRYPTO(ippsGFpECPointGetSize(part[CURVE], &size) || !(part[i] = malloc((size_t)size)));
    SK_CRYPTO(ippsGFpECPointInit(NULL, NULL, part[i], part[CURVE]));
  }
  return SK_OK;
}

static SK_RESULT p256_multiply(void **part, const mbedtls_ecp_group *group,
                               const mbedtls_mpi *scalar, const mbedtls_ecp_point *point,
                               IppsGFpECPoint *product) {
  uint8_t bytes[POINT_SIZE];
  size_t size;
  SK_CRYPTO(mbedtls_ecp_check_privkey(group, scalar) || mbedtls_ecp_check_pubkey(group, point));
  SK_CRYPTO(mbedtls_mpi_write_binary(scalar, bytes, SIZE));
  SK_CRYPTO(ippsSetOctString_BN(bytes, SIZE, part[SCALAR]));
  SK_CRYPTO(mbedtls_ecp_point_write_binary(group, point, MBEDTLS_ECP_PF_UNCOMPRESSED, &size, bytes,
                                           POINT_SIZE));
  SK_CRYPTO(ippsGFpECSetPointOctString(bytes + 1, 2 * SIZE, product, part[CURVE]));
  SK_CRYPTO(ippsGFpECMulPoint(product, part[SCALAR], product, part[CURVE], part[SCRATCH]));
  return SK_OK;
}

int sk_ecp_muladd_restartable(mbedtls_ecp_group *group, mbedtls_ecp_point *result,
                              const mbedtls_mpi *m, const mbedtls_ecp_point *p,
                              const mbedtls_mpi *n, const mbedtls_ecp_point *q,
                              mbedtls_ecp_restart_ctx *never) {
  void *part[PART_COUNT] = {0};
  uint8_t sum[POINT_SIZE] = {4 /* uncompressed */};
  bool done = group->id == MBEDTLS_ECP_DP_SECP256R1 && p256_init(part) == SK_OK &&
              p256_multiply(part, group, m, p, part[FIRST]) == SK_OK &&
              p256_multiply(part, group, n, q, part[SECOND]) == SK_OK &&
              !ippsGFpECAddPoint(part[FIRST], part[SECOND], part[FIRST], part[CURVE]) &&
              !ippsGFpECGetPointOctString(part[FIRST], sum + 1, 2 * SIZE, part[CURVE]);
  for (int i = 0; i < PART_COUNT; i++) {
    free(part[i]);
  }
  /* Whatever is unusual, such as a scalar of 0 or a sum at infinity, gets Mbed TLS's own answer. */
  return done ? mbedtls_ecp_point_read_binary(group, result, sum, POINT_SIZE)
              : mbedtls_ecp_muladd(group, result, m, p, n, q);
}
