/* One client's TLS connection. Records for the client go straight into the enclave's output. */
#pragma once

#include "boundary/enclave.h"
#include "server.h"

typedef struct {
  mbedtls_ssl_context ssl;
  sk_server *server;
  sk_enclave *enclave;
  sk_buffer *facts; /* gets those of the client's certificate, once that is proved */
  uint32_t handle;
  uint64_t host_time;
  mbedtls_x509_crt *client; /* what it has sent, once the bundle in force trusts that */
  sk_buffer transcript;     /* of a TLS 1.2 handshake so far */
  int (*hash_message)(mbedtls_ssl_context *, const unsigned char *, size_t); /* Mbed TLS's own */
  bool proved; /* that the client has its certificate's key */
  bool established;
  sk_bytes unread; /* of the records being received */
} sk_tls;

/* `tls` must not move. The caller closes it in any case. */
SK_RESULT sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                      uint64_t host_time, sk_buffer *facts);
void sk_tls_close(sk_tls *tls);

/* Appends to `plain` only once the client has proved its certificate. What it appended before an
 * error is good. */
SK_RESULT sk_tls_receive(sk_tls *tls, sk_bytes records, sk_buffer *plain);
SK_RESULT sk_tls_send(sk_tls *tls, sk_bytes plain);

/* Fails if the client has sent certificates that `bundle` does not trust. Otherwise a host could
 * let a client in under an old bundle, or hold its handshake open, and load today's keys beneath
 * it. */
SK_RESULT sk_tls_check_client(const sk_tls *tls, const sk_bundle *bundle);
