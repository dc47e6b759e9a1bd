/* TLS 1.3's KeyUpdate (RFC 8446, section 4.6.3), which Mbed TLS takes for an unexpected message. */
#pragma once

#include <mbedtls/ssl.h>

#include "base/error.h"

/* Call it when a read has met an unexpected message. If this succeeds, reading can go on. */
SK_RESULT sk_key_update(mbedtls_ssl_context *ssl);
