#include "tls.h"

#include "certificate.h"
#include "handshake.h"
#include "trust.h"

static int send_records(void *context, const unsigned char *data, size_t size) {
  sk_tls *tls = context;
  sk_error error =
      sk_frame_put(&tls->enclave->out, SK_FRAME_TLS, tls->handle, (sk_bytes){data, size});
  return error == SK_OK ? (int)size : MBEDTLS_ERR_SSL_ALLOC_FAILED;
}

static int receive_records(void *context, unsigned char *data, size_t size) {
  sk_tls *tls = context;
  size = size < tls->unread.size ? size : tls->unread.size;
  bool taken = size > 0 && sk_take_copy(&tls->unread, size, data) == SK_OK;
  return taken ? (int)size : MBEDTLS_ERR_SSL_WANT_READ;
}

static sk_error error_of(int code) {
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
    default:
      return code > 0 ? (sk_error)code : SK_E_TLS;
  }
}

sk_error sk_tls_open(sk_tls *tls, sk_enclave *enclave, sk_server *server, uint32_t handle,
                     uint64_t host_time, sk_buffer *facts) {
  *tls = (sk_tls){.enclave = enclave, .facts = facts, .handle = handle, .host_time = host_time};
  tls->server = sk_server_retain(server);
  mbedtls_ssl_init(&tls->ssl);
  SK_ENSURE(mbedtls_ssl_setup(&tls->ssl, &server->config) == 0, SK_E_MEMORY);
  mbedtls_ssl_set_bio(&tls->ssl, tls, send_records, receive_records, NULL);
  sk_handshake_begin(tls);
  return SK_OK;
}

void sk_tls_close(sk_tls *tls) {
  if (tls->established) {
    mbedtls_ssl_close_notify(&tls->ssl); /* a courtesy: the connection ends either way */
  }
  mbedtls_ssl_free(&tls->ssl);
  sk_buffer_free(&tls->transcript);
  sk_server_release(&tls->server);
}

sk_error sk_tls_check_client(const sk_tls *tls, const sk_bundle *bundle) {
  return tls->client ? sk_trust_check(tls->client, bundle, tls->host_time) : SK_OK;
}

static SK_RESULT establish(sk_tls *tls) {
  SK_LOCAL_BUFFER(chain);
  const mbedtls_x509_crt *client = tls->client;
  SK_ENSURE(tls->proved, SK_E_CERTIFICATE_UNPROVEN); /* whatever way Mbed TLS took to get here */
  sk_buffer_free(&tls->transcript);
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
    int code = sk_handshake_run(tls);
    if (code != 0) {
      return error_of(code);
    }
    SK_TRY(establish(tls));
  }
  for (;;) {
    uint8_t none;
    uint8_t *added;
    int code = mbedtls_ssl_read(&tls->ssl, &none, 0); /* decrypts the next record */
    if (code == MBEDTLS_ERR_SSL_UNEXPECTED_MESSAGE) {
      SK_TRY(sk_key_update(&tls->ssl));
    } else if (code < 0) {
      return error_of(code);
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
