/* Whether a bundle trusts the certificates that a client has sent. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "provisioning/bundle.h"

/* `sent` starts with the client's own certificate. The rest may be in any order, which this
 * changes. `host_time` counts only if it is later than the bundle's. */
SK_RESULT sk_trust_check(mbedtls_x509_crt *sent, const sk_bundle *bundle, uint64_t host_time);
