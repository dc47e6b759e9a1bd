#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include "handshake.h"

#include <ssl_misc.h>
#include <string.h>

#include "certificate.h"
#include "proof.h"
#include "trust.h"

enum { HEADER_SIZE = 4, CERTIFICATE_REQUIRED = 116 };

#define IS_TLS13(ssl) ((ssl)->tls_version == MBEDTLS_SSL_VERSION_TLS1_3)

/* The build has Mbed TLS's handshake call these, in place of its own functions. */
__typeof__(mbedtls_x509_crt_parse_der) sk_x509_crt_parse_der;
__typeof__(mbedtls_x509_crt_verify_restartable) sk_x509_crt_verify_restartable;
__typeof__(mbedtls_ssl_pend_fatal_alert) sk_ssl_pend_fatal_alert;

/* What follows the client's own certificate may be unreadable, as long as its path can do without.
 */
int sk_x509_crt_parse_der(mbedtls_x509_crt *sent, const unsigned char *der, size_t size) {
  bool own = sent->version == 0;
  sk_error error = sk_certificate_parse(sent, (sk_bytes){der, size});
  return own || error == SK_E_MEMORY ? (int)error : 0;
}

/* Mbed TLS chooses its alert by these. */
static uint32_t flags_for(sk_error error) {
  switch (error) {
    case SK_OK:
      return 0;
    case SK_E_CERTIFICATE_FOREIGN:
      return MBEDTLS_X509_BADCERT_NOT_TRUSTED;
    case SK_E_CERTIFICATE_EXPIRED:
    case SK_E_CERTIFICATE_FUTURE:
      return MBEDTLS_X509_BADCERT_EXPIRED;
    case SK_E_CERTIFICATE_REVOKED:
      return MBEDTLS_X509_BADCERT_REVOKED;
    case SK_E_CERTIFICATE_NAME:
    case SK_E_CERTIFICATE_POLICY:
      return MBEDTLS_X509_BADCERT_CN_MISMATCH; /* bad_certificate */
    default:
      return MBEDTLS_X509_BADCERT_BAD_KEY; /* unsupported_certificate */
  }
}

int sk_x509_crt_verify_restartable(mbedtls_x509_crt *sent, mbedtls_x509_crt *cas,
                                   mbedtls_x509_crl *crls, const mbedtls_x509_crt_profile *profile,
                                   const char *host, uint32_t *flags,
                                   int (*callback)(void *, mbedtls_x509_crt *, int, uint32_t *),
                                   void *context, mbedtls_x509_crt_restart_ctx *never) {
  sk_tls *tls = context;
  sk_error error = sk_trust_check(sent, tls->enclave->bundle, tls->host_time);
  *flags = flags_for(error);
  tls->client = error == SK_OK ? sent : NULL;
  return (int)error;
}

/* For a missing certificate, Mbed TLS would send an alert of SSL 3. */
void sk_ssl_pend_fatal_alert(mbedtls_ssl_context *ssl, unsigned char alert, int code) {
  mbedtls_ssl_pend_fatal_alert(
      ssl, alert == MBEDTLS_SSL_ALERT_MSG_NO_CERT ? CERTIFICATE_REQUIRED : alert, code);
}

/* In TLS 1.2 a client signs the messages themselves, with a hash that it names only then. */
static int record_message(mbedtls_ssl_context *ssl, const unsigned char *data, size_t size) {
  sk_tls *tls = mbedtls_ssl_get_user_data_p(ssl);
  SK_TRY(sk_buffer_append(&tls->transcript, (sk_bytes){data, size}));
  return tls->hash_message(ssl, data, size);
}

/* Never called: Mbed TLS passes on the context only of a callback that is set. */
static int refuse(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *flags) {
  return MBEDTLS_ERR_X509_FATAL_ERROR;
}

void sk_handshake_begin(sk_tls *tls) {
  mbedtls_ssl_set_user_data_p(&tls->ssl, tls);
  mbedtls_ssl_set_verify(&tls->ssl, refuse, tls);
  tls->hash_message = tls->ssl.handshake->update_checksum;
  tls->ssl.handshake->update_checksum = record_message;
}

static int request_certificate(sk_tls *tls) {
  mbedtls_ssl_context *ssl = &tls->ssl;
  SK_LOCAL_BUFFER(body);
  SK_TRY(sk_proof_request(IS_TLS13(ssl), sk_buffer_from(&tls->server->ca_names, 0), &body));
  SK_ENSURE(mbedtls_ssl_flush_output(ssl) == 0, SK_E_MEMORY);
  ssl->out_msgtype = MBEDTLS_SSL_MSG_HANDSHAKE;
  ssl->out_msg[0] = MBEDTLS_SSL_HS_CERTIFICATE_REQUEST;
  memcpy(ssl->out_msg + HEADER_SIZE, body.data, body.size); /* SK_CA_NAMES_MAX leaves room */
  ssl->out_msglen = HEADER_SIZE + body.size;
  ssl->handshake->certificate_request_sent = true;
  ssl->state = IS_TLS13(ssl) ? MBEDTLS_SSL_SERVER_CERTIFICATE : MBEDTLS_SSL_SERVER_HELLO_DONE;
  return mbedtls_ssl_write_handshake_msg(ssl);
}

static int check_proof(sk_tls *tls) {
  mbedtls_ssl_context *ssl = &tls->ssl;
  uint8_t hash[MBEDTLS_MD_MAX_SIZE];
  sk_bytes transcript = sk_buffer_from(&tls->transcript, 0);
  int code = mbedtls_ssl_read_record(ssl, false /* it is not part of what it signs */);
  if (code != 0) {
    return code;
  }
  SK_ENSURE(tls->client && ssl->in_msgtype == MBEDTLS_SSL_MSG_HANDSHAKE &&
                ssl->in_msg[0] == MBEDTLS_SSL_HS_CERTIFICATE_VERIFY,
            SK_E_CERTIFICATE_UNPROVEN);
  if (IS_TLS13(ssl)) {
    transcript.data = hash;
    SK_CRYPTO(mbedtls_ssl_get_handshake_transcript(ssl, ssl->handshake->ciphersuite_info->mac, hash,
                                                   sizeof hash, &transcript.size));
  }
  const sk_bytes body = {ssl->in_msg + HEADER_SIZE, ssl->in_hslen - HEADER_SIZE};
  SK_TRY(sk_proof_check(IS_TLS13(ssl), body, transcript, &tls->client->pk));
  tls->proved = true;
  ssl->state = IS_TLS13(ssl) ? MBEDTLS_SSL_CLIENT_FINISHED : MBEDTLS_SSL_CLIENT_CHANGE_CIPHER_SPEC;
  return mbedtls_ssl_update_handshake_status(ssl);
}

static int step(sk_tls *tls) {
  mbedtls_ssl_context *ssl = &tls->ssl;
  if (ssl->state == MBEDTLS_SSL_CERTIFICATE_REQUEST) {
    return request_certificate(tls);
  }
  if (ssl->state ==
      (IS_TLS13(ssl) ? MBEDTLS_SSL_CLIENT_CERTIFICATE_VERIFY : MBEDTLS_SSL_CERTIFICATE_VERIFY)) {
    return check_proof(tls);
  }
  if (ssl->state == MBEDTLS_SSL_CLIENT_CERTIFICATE && IS_TLS13(ssl)) {
    /* The client reads with this key by now. Mbed TLS would send an alert under the last one. */
    mbedtls_ssl_set_outbound_transform(ssl, ssl->transform_application);
  }
  return mbedtls_ssl_handshake_step(ssl);
}

int sk_handshake_run(sk_tls *tls) {
  mbedtls_ssl_context *ssl = &tls->ssl;
  size_t sent = 0;
  int code = 0;
  while (code == 0 && ssl->state != MBEDTLS_SSL_HANDSHAKE_OVER) {
    sent = tls->enclave->out.size;
    code = step(tls);
  }
  if (code == 0 || code == MBEDTLS_ERR_SSL_WANT_READ ||
      code == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE || code == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
    return code;
  }
  if (sent == tls->enclave->out.size) { /* Mbed TLS has no alert for some failures */
    mbedtls_ssl_send_alert_message(ssl, MBEDTLS_SSL_ALERT_LEVEL_FATAL,
                                   code == SK_E_CERTIFICATE_UNPROVEN
                                       ? MBEDTLS_SSL_ALERT_MSG_DECRYPT_ERROR
                                       : MBEDTLS_SSL_ALERT_MSG_HANDSHAKE_FAILURE);
  }
  bool too_long =
      ssl->state == MBEDTLS_SSL_CLIENT_CERTIFICATE && ssl->in_hslen > MBEDTLS_SSL_IN_CONTENT_LEN;
  return too_long ? SK_E_CERTIFICATE_MALFORMED : code;
}
