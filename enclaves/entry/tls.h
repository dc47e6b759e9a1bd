/* One client's TLS connection. Records for the client go straight into the enclave's output. */
#pragma once

#include "enclave.h"
#include "server.h"

typedef struct {
  mbedtls_ssl_context ssl;
  sk_server *server;
  sk_enclave *enclave;
  uint32_t handle;
  uint64_t host_time;
  bool established;
  sk_bytes unread; /* of the records being received */
} sk_tls;

/* `tls` must be all zeros and must not move. The caller closes it in any case. */
SK_RESULT sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                      uint64_t host_time);
void sk_tls_close(sk_tls *tls);

/* Appends to `plain` only once the client has proved its certificate. What it appended before an
 * error is good. */
SK_RESULT sk_tls_receive(sk_tls *tls, sk_bytes records, sk_buffer *plain);
SK_RESULT sk_tls_send(sk_tls *tls, sk_bytes plain);

/* Fails if the client has proved a certificate that `bundle` revokes. */
SK_RESULT sk_tls_check_revoked(const sk_tls *tls, const sk_bundle *bundle);
