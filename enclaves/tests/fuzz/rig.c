#include "rig.h"

#include <stdio.h>

#include "ledgers.h"

/* NOLINTBEGIN(bugprone-suspicious-include): to reach the root, which only a reset may touch */
#include "boundary/enclave.c"
#include "entry.c"
/* NOLINTEND(bugprone-suspicious-include) */

void check_that(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, what);
    abort();
  }
}

void rig_reset(void) {
  for (size_t handle = 0; root.state && handle < CONNECTIONS_MAX; handle++) {
    close_connection(&root.state->connections[handle]);
  }
  free(root.state);
  sk_challenge_clear(&root.challenge);
  sk_bundle_free(&root.bundle);
  sk_buffer_free(&root.out);
  root = (sk_enclave){0};
  CHECK(ecall_start(0) == SK_OK);
}

void rig_sealed_bundle(uint8_t serial, sk_buffer *sealed) {
  SK_LOCAL_BUFFER(fields);
  const uint8_t first[] = {0, 0, 0, SK_FIELD_SERIAL, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, serial};
  CHECK_OK(sk_buffer_append(&fields, SK_ARRAY(first)));
  CHECK_OK(sk_buffer_append(&fields, (serial < 128 ? test_bundle() : verified_bundle())->fields));
  CHECK_OK(sk_seal(sk_buffer_from(&fields, 0), sealed));
}

sk_error sk_server_new(const sk_bundle *bundle, sk_server **server) { return SK_OK; }
sk_server *sk_server_retain(sk_server *server) { return server; }
void sk_server_release(sk_server **server) {}

sk_error sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                     uint64_t host_time, sk_buffer *facts) {
  *tls = (sk_tls){.enclave = enclave, .handle = handle, .established = true};
  return SK_OK;
}

void sk_tls_close(sk_tls *tls) {}

/* A bundle with an odd serial revokes the clients with odd handles. */
sk_error sk_tls_check_client(const sk_tls *tls, const sk_bundle *bundle) {
  return bundle->serial & tls->handle & 1 ? SK_E_CERTIFICATE_REVOKED : SK_OK;
}

sk_error sk_tls_receive(sk_tls *tls, sk_bytes records, sk_buffer *plain) {
  return sk_buffer_append(plain, records);
}

sk_error sk_tls_send(sk_tls *tls, sk_bytes plain) {
  return plain.size == 0 ? SK_OK
                         : sk_frame_put(&tls->enclave->out, SK_FRAME_TLS, tls->handle, plain);
}
