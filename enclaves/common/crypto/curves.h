/*
 * Faster arithmetic for the two steps that take most of a handshake. The build points Mbed TLS's
 * ECDH and ECDSA at these, in place of its functions with "mbedtls" for "sk". Its checks of points
 * and scalars still run, and any other curve, and all signing, stay with it.
 */
#pragma once

#include <mbedtls/ecp.h>

typedef int sk_ecp_random(void *context, unsigned char *out, size_t size);

/* X25519 by Project Everest's verified, constant-time code, which comes with Mbed TLS. */
int sk_ecp_mul(mbedtls_ecp_group *group, mbedtls_ecp_point *result, const mbedtls_mpi *scalar,
               const mbedtls_ecp_point *point, sk_ecp_random *random, void *context);
int sk_ecp_mul_restartable(mbedtls_ecp_group *group, mbedtls_ecp_point *result,
                           const mbedtls_mpi *scalar, const mbedtls_ecp_point *point,
                           sk_ecp_random *random, void *context, mbedtls_ecp_restart_ctx *never);

/* mP + nQ on P-256 by IPP. It checks signatures, so all of its input is public. */
int sk_ecp_muladd_restartable(mbedtls_ecp_group *group, mbedtls_ecp_point *result,
                              const mbedtls_mpi *m, const mbedtls_ecp_point *p,
                              const mbedtls_mpi *n, const mbedtls_ecp_point *q,
                              mbedtls_ecp_restart_ctx *never);
