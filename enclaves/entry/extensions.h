/* The extensions of a path of certificates, judged as stock ZooKeeper's JDK judges them. */
#pragma once

#include <mbedtls/x509_crt.h>

#include "base/bytes.h"

/* From the client's certificate upwards. It leaves out the client CA, whose extensions do not
 * count. */
typedef struct {
  const mbedtls_x509_crt *const *certificates;
  size_t count;
} sk_chain;

/* Fails if a CA's constraints are broken, or a critical extension is unknown. Mbed TLS has checked
 * basic constraints and the CAs' key usage. */
SK_RESULT sk_extensions_check(sk_chain chain);
