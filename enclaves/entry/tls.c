#include "tls.h"

#include <string.h>

#include "certificate.h"

static int send_records(void *context, const unsigned char *data, size_t size) {
  sk_tls *tls = context;
  sk_error error =
      sk_frame_put(&tls->enclave->out, SK_FRAME_TLS, tls->handle, (sk_bytes){data, size});
  return error == SK_OK ? (int)size : MBEDTLS_ERR_SSL_ALLOC_FAILED;
}

static int receive_records(void *context, unsigned char *data, size_t size) {
  sk_tls *tls = context;
  sk_bytes taken;
  size = size < tls->unread.size ? size : tls->unread.size;
  if (size == 0 || sk_take(&tls->unread, size, &taken) != SK_OK) {
    return MBEDTLS_ERR_SSL_WANT_READ;
  }
  memcpy(data, taken.data, size);
  return (int)size;
}

/* Called for each certificate of the client's chain. The host's clock cannot go behind the owner's.
 */
static int verify(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *flags) {
  sk_tls *tls = context;
  const sk_bundle *bundle = tls->enclave->bundle;
  uint64_t now = tls->host_time > bundle->time ? tls->host_time : bundle->time;
  int64_t expiry = sk_certificate_expiry(certificate);
  tls->expiry = expiry < tls->expiry ? expiry : tls->expiry;
  *flags |= sk_certificate_check_dates(certificate, now);
  if (depth == 0 && sk_certificate_check_revoked(certificate, bundle) != SK_OK) {
    *flags |= MBEDTLS_X509_BADCERT_REVOKED;
  }
  return 0;
}

static sk_error error_of(const sk_tls *tls, int code) {
  uint32_t flags = mbedtls_ssl_get_verify_result(&tls->ssl);
  switch (code) {
    case MBEDTLS_ERR_SSL_WANT_READ:
      return SK_OK;
    case MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY:
      return SK_E_PEER_CLOSED;
    case MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE:
      return SK_E_PEER_ALERT;
    case MBEDTLS_ERR_SSL_ALLOC_FAILED:
      return SK_E_MEMORY;
    case MBEDTLS_ERR_SSL_BAD_PROTOCOL_VERSION:
      return SK_E_TLS_VERSION;
    case MBEDTLS_ERR_SSL_HANDSHAKE_FAILURE:
      return SK_E_TLS_MISMATCH;
    case MBEDTLS_ERR_SSL_NO_CLIENT_CERTIFICATE:
      return SK_E_CERTIFICATE_MISSING;
    case MBEDTLS_ERR_PK_UNKNOWN_PK_ALG:
    case MBEDTLS_ERR_PK_UNKNOWN_NAMED_CURVE:
      return SK_E_CERTIFICATE_UNSUPPORTED;
    default:
      return flags != 0 && flags != UINT32_MAX ? sk_certificate_error(flags) : SK_E_TLS;
  }
}

sk_error sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                     uint64_t host_time, sk_buffer *facts) {
  mbedtls_ssl_init(&tls->ssl);
  tls->server = sk_server_retain(server);
  tls->enclave = enclave;
  tls->facts = facts;
  tls->handle = handle;
  tls->host_time = host_time;
  tls->expiry = INT64_MAX;
  SK_ENSURE(mbedtls_ssl_setup(&tls->ssl, &server->config) == 0, SK_E_MEMORY);
  mbedtls_ssl_set_bio(&tls->ssl, tls, send_records, receive_records, NULL);
  mbedtls_ssl_set_verify(&tls->ssl, verify, tls);
  return SK_OK;
}

void sk_tls_close(sk_tls *tls) {
  if (tls->established) {
    mbedtls_ssl_close_notify(&tls->ssl); /* a courtesy: the connection ends either way */
  }
  mbedtls_ssl_free(&tls->ssl);
  sk_server_release(&tls->server);
}

sk_error sk_tls_check_client(const sk_tls *tls, const sk_bundle *bundle) {
  const mbedtls_x509_crt *client = mbedtls_ssl_get_peer_cert(&tls->ssl);
  SK_ENSURE(client, SK_E_CERTIFICATE_MISSING);
  SK_ENSURE(tls->expiry >= (int64_t)bundle->time, SK_E_CERTIFICATE_EXPIRED);
  return sk_certificate_check_revoked(client, bundle);
}

static SK_RESULT establish(sk_tls *tls) {
  SK_LOCAL_BUFFER(chain);
  const mbedtls_x509_crt *client = mbedtls_ssl_get_peer_cert(&tls->ssl);
  /* The host can hold a handshake open across a new bundle. */
  SK_TRY(sk_tls_check_client(tls, tls->enclave->bundle));
  SK_TRY(sk_certificate_facts(client, tls->facts));
  for (; client; client = client->next) {
    SK_TRY(sk_buffer_append(&chain, (sk_bytes){client->raw.p, client->raw.len}));
  }
  tls->established = true;
  return sk_frame_put(&tls->enclave->out, SK_FRAME_ESTABLISHED, tls->handle,
                      sk_buffer_from(&chain, 0));
}

static SK_RESULT receive(sk_tls *tls, sk_buffer *plain) {
  if (!tls->established) {
    int code = mbedtls_ssl_handshake(&tls->ssl);
    if (code != 0) {
      return error_of(tls, code);
    }
    SK_TRY(establish(tls));
  }
  for (;;) {
    uint8_t none;
    uint8_t *added;
    int code = mbedtls_ssl_read(&tls->ssl, &none, 0); /* decrypts the next record */
    if (code < 0) {
      return error_of(tls, code);
    }
    size_t size = mbedtls_ssl_get_bytes_avail(&tls->ssl);
    if (size > 0) {
      SK_TRY(sk_buffer_extend(plain, size, &added));
      SK_ENSURE(mbedtls_ssl_read(&tls->ssl, added, size) == (int)size, SK_E_TLS);
    }
  }
}

sk_error sk_tls_receive(sk_tls *tls, sk_bytes records, sk_buffer *plain) {
  tls->unread = records;
  sk_error error = receive(tls, plain);
  tls->unread = (sk_bytes){0};
  return error;
}

sk_error sk_tls_send(sk_tls *tls, sk_bytes plain) {
  SK_ENSURE(tls->established || plain.size == 0, SK_E_MISUSE);
  while (plain.size > 0) {
    sk_bytes sent;
    int size = mbedtls_ssl_write(&tls->ssl, plain.data, plain.size);
    SK_ENSURE(size > 0, SK_E_TLS);
    SK_TRY(sk_take(&plain, (size_t)size, &sent));
  }
  return SK_OK;
}
