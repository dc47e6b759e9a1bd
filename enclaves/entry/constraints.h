/* A CA's name constraints (RFC 5280, section 4.2.1.10), which Mbed TLS does not know. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "base/bytes.h"

/* Fails unless every name in `certificate` obeys `constraints`, the value of that extension. */
SK_RESULT sk_constraints_check(sk_bytes constraints, const mbedtls_x509_crt *certificate);
