/* The faster curve arithmetic, against Mbed TLS's own. */
#include "crypto/curves.h"

#include "check.h"

static int seeded(void *context, unsigned char *out, size_t size) {
  (void)context;
  for (size_t i = 0; i < size; i++) {
    out[i] = (uint8_t)test_random(256);
  }
  return 0;
}

typedef struct {
  mbedtls_ecp_group group;
  mbedtls_mpi m, n;
  mbedtls_ecp_point q, ours, theirs;
} sample;

static void sample_free(sample *s) {
  mbedtls_ecp_group_free(&s->group);
  mbedtls_mpi_free(&s->m);
  mbedtls_mpi_free(&s->n);
  mbedtls_ecp_point_free(&s->q);
  mbedtls_ecp_point_free(&s->ours);
  mbedtls_ecp_point_free(&s->theirs);
}

/* Q is mG, and n is another scalar. */
static void sample_init(sample *s, mbedtls_ecp_group_id curve) {
  mbedtls_ecp_group_init(&s->group);
  mbedtls_mpi_init(&s->m);
  mbedtls_mpi_init(&s->n);
  mbedtls_ecp_point_init(&s->q);
  mbedtls_ecp_point_init(&s->ours);
  mbedtls_ecp_point_init(&s->theirs);
  CHECK(mbedtls_ecp_group_load(&s->group, curve) == 0);
  CHECK(mbedtls_ecp_gen_keypair(&s->group, &s->m, &s->q, seeded, NULL) == 0);
  CHECK(mbedtls_ecp_gen_privkey(&s->group, &s->n, seeded, NULL) == 0);
}

#define SAMPLE(curve)               \
  SK_CLEANUP(sample_free) sample s; \
  sample_init(&s, curve)

static void read_point(sample *s, sk_bytes bytes) {
  CHECK(mbedtls_ecp_point_read_binary(&s->group, &s->q, bytes.data, bytes.size) == 0);
}

static int check_sum(sample *s) {
  int code = mbedtls_ecp_muladd(&s->group, &s->theirs, &s->m, &s->group.G, &s->n, &s->q);
  CHECK(sk_ecp_muladd_restartable(&s->group, &s->ours, &s->m, &s->group.G, &s->n, &s->q, NULL) ==
        code);
  CHECK(code != 0 || mbedtls_ecp_point_cmp(&s->ours, &s->theirs) == 0);
  return code;
}

TEST(sums_on_p256_and_p384_are_those_of_mbed_tls) {
  for (int round = 0; round < 40; round++) {
    SAMPLE(round < 38 ? MBEDTLS_ECP_DP_SECP256R1 : MBEDTLS_ECP_DP_SECP384R1);
    CHECK(mbedtls_mpi_shift_r(&s.n, (size_t)round * 6) == 0);
    CHECK(check_sum(&s) == 0);
  }
}

TEST(so_are_a_doubling_a_sum_at_infinity_and_a_scalar_of_zero) {
  SAMPLE(MBEDTLS_ECP_DP_SECP256R1);
  CHECK(mbedtls_mpi_lset(&s.n, 1) == 0 && check_sum(&s) == 0);
  CHECK(mbedtls_mpi_sub_int(&s.n, &s.group.N, 1) == 0 && check_sum(&s) == 0);
  CHECK(mbedtls_ecp_is_zero(&s.ours));
  CHECK(mbedtls_mpi_lset(&s.m, 0) == 0 && check_sum(&s) == 0);
}

TEST(a_negative_scalar_keeps_its_sign) {
  SAMPLE(MBEDTLS_ECP_DP_SECP256R1);
  CHECK(mbedtls_mpi_lset(&s.m, -1) == 0 && check_sum(&s) == 0);
}

TEST(x25519_refuses_a_scalar_that_is_not_clamped) {
  SAMPLE(MBEDTLS_ECP_DP_CURVE25519);
  CHECK(mbedtls_mpi_set_bit(&s.n, 0, 1) == 0);
  CHECK(sk_ecp_mul(&s.group, &s.ours, &s.n, &s.q, seeded, NULL) == MBEDTLS_ERR_ECP_INVALID_KEY);
}

TEST(a_point_off_the_curve_is_refused) {
  SAMPLE(MBEDTLS_ECP_DP_SECP256R1);
  read_point(&s, hex("04"
                     "0000000000000000000000000000000000000000000000000000000000000001"
                     "0000000000000000000000000000000000000000000000000000000000000002"));
  CHECK(check_sum(&s) != 0);
}

TEST(x25519_is_that_of_mbed_tls_and_refuses_points_of_low_order) {
  const char *low[] = {"0000000000000000000000000000000000000000000000000000000000000000",
                       "0100000000000000000000000000000000000000000000000000000000000000",
                       "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
                       "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"};
  for (size_t round = 0; round < 20; round++) {
    SAMPLE(MBEDTLS_ECP_DP_CURVE25519);
    if (round == 0) { /* not reduced */
      read_point(&s, hex("f6ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"));
    }
    CHECK(mbedtls_ecp_mul(&s.group, &s.theirs, &s.n, &s.q, seeded, NULL) == 0);
    CHECK(sk_ecp_mul(&s.group, &s.ours, &s.n, &s.q, seeded, NULL) == 0);
    CHECK(mbedtls_ecp_point_cmp(&s.ours, &s.theirs) == 0);
    read_point(&s, hex(low[round % SK_COUNT(low)]));
    CHECK(sk_ecp_mul(&s.group, &s.ours, &s.n, &s.q, seeded, NULL) != 0);
  }
}
