/* Mbed TLS includes this, by this name, for the context of gcm_alt.c. */
#pragma once

#include "crypto/crypto.h"

typedef sk_gcm mbedtls_gcm_context;
