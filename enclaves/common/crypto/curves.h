/*
 * Faster arithmetic for the two steps that take most of a handshake. The build points Mbed TLS's
 * ECDH and ECDSA at these, in place of its functions with "mbedtls" for "sk". Its checks of points
 * and scalars still run, and any other curve, and all signing, stay with it.
 */
#pragma once

#include <mbedtls/ecp.h>

/* X25519 by Project Everest's verified, constant-time code, which comes with Mbed TLS. */
__typeof__(mbedtls_ecp_mul) sk_ecp_mul;
__typeof__(mbedtls_ecp_mul_restartable) sk_ecp_mul_restartable;

/* mP + nQ on P-256 by IPP. It checks signatures, so all of its input is public. */
__typeof__(mbedtls_ecp_muladd_restartable) sk_ecp_muladd_restartable;
