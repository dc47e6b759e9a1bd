/* Reads the parts of a certificate that Mbed TLS keeps only as bytes. */
#include "certificate.h"

bool sk_der_take(sk_bytes *from, int tag, sk_bytes *content) {
  if (from->size == 0 || (tag != SK_DER_ANY && tag != from->data[0])) {
    return false;
  }
  unsigned char *start = (unsigned char *)from->data + 1;
  const unsigned char *end = from->data + from->size;
  size_t size = 0;
  if (mbedtls_asn1_get_len(&start, end, &size) != 0) { /* which also fails if it passes the end */
    return false;
  }
  *content = (sk_bytes){start, size};
  *from = (sk_bytes){start + size, (size_t)(end - start) - size};
  return true;
}
