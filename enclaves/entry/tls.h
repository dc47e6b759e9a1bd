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
  int64_t expiry; /* the earliest in the client's chain */
  bool established;
  sk_bytes unread; /* of the records being received */
} sk_tls;

/* `tls` must be all zeros and must not move. The caller closes it in any case. */
SK_RESULT sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                      uint64_t host_time, sk_buffer *facts);
void sk_tls_close(sk_tls *tls);

/* Appends to `plain` only once the client has proved its certificate. What it appended before an
 * error is good. */
SK_RESULT sk_tls_receive(sk_tls *tls, sk_bytes records, sk_buffer *plain);
SK_RESULT sk_tls_send(sk_tls *tls, sk_bytes plain);

/* Fails if `bundle` revokes the client's certificate, or was made after it expired. Otherwise a
 * host could let a client in under an old bundle, and then load today's keys beneath it. */
SK_RESULT sk_tls_check_client(const sk_tls *tls, const sk_bundle *bundle);
