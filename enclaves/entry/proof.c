#include "proof.h"

#define SPACES "                                "
#define TLS13_CONTEXT SK_LITERAL(SPACES SPACES "TLS 1.3, client CertificateVerify\0")

enum { SIGNATURE_ALGORITHMS = 13, CERTIFICATE_AUTHORITIES = 47 };

/* In the order of preference. Those without a key type are never accepted. They are offered so that
 * a client sends such a certificate, and the log can say why it is refused. */
static const struct {
  uint16_t id;
  mbedtls_pk_type_t key;
  mbedtls_md_type_t hash;
} SCHEMES[] = {
    {0x0403, MBEDTLS_PK_ECDSA, MBEDTLS_MD_SHA256},
    {0x0503, MBEDTLS_PK_ECDSA, MBEDTLS_MD_SHA384},
    {0x0603, MBEDTLS_PK_ECDSA, MBEDTLS_MD_SHA512},
    {0x0401, MBEDTLS_PK_RSA, MBEDTLS_MD_SHA256},
    {0x0501, MBEDTLS_PK_RSA, MBEDTLS_MD_SHA384},
    {0x0601, MBEDTLS_PK_RSA, MBEDTLS_MD_SHA512},
    {0x0804, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA256},
    {0x0805, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA384},
    {0x0806, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA512},
    {0x0809, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA256},
    {0x080a, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA384},
    {0x080b, MBEDTLS_PK_RSASSA_PSS, MBEDTLS_MD_SHA512},
    {0x0807}, /* Ed25519 */
    {0x0808}, /* Ed448 */
    {0x0303}, /* ECDSA and RSA with SHA-224, then with SHA-1 */
    {0x0301},
    {0x0203},
    {0x0201},
};

static SK_RESULT append_u16(sk_buffer *out, size_t value) {
  const uint8_t bytes[] = {(uint8_t)(value >> 8), (uint8_t)value};
  return sk_buffer_append(out, SK_ARRAY(bytes));
}

/* A list with its length. TLS 1.3 wraps it in an extension. */
static SK_RESULT append_list(sk_buffer *out, bool tls13, uint16_t extension, sk_bytes list) {
  if (tls13) {
    SK_TRY(append_u16(out, extension));
    SK_TRY(append_u16(out, 2 + list.size));
  }
  SK_TRY(append_u16(out, list.size));
  return sk_buffer_append(out, list);
}

sk_error sk_proof_request(bool tls13, sk_bytes ca_names, sk_buffer *body) {
  SK_LOCAL_BUFFER(schemes);
  SK_LOCAL_BUFFER(lists);
  for (size_t i = 0; i < SK_COUNT(SCHEMES); i++) {
    SK_TRY(append_u16(&schemes, SCHEMES[i].id));
  }
  SK_TRY(append_list(&lists, tls13, SIGNATURE_ALGORITHMS, sk_buffer_from(&schemes, 0)));
  if (!tls13 || ca_names.size > 0) {
    SK_TRY(append_list(&lists, tls13, CERTIFICATE_AUTHORITIES, ca_names));
  }
  /* TLS 1.3 starts with an empty context, and TLS 1.2 with the key types RSA and ECDSA. */
  SK_TRY(sk_buffer_append(body, tls13 ? SK_LITERAL("\0") : SK_LITERAL("\2\1\x40")));
  SK_TRY(tls13 ? append_u16(body, lists.size) : SK_OK);
  return sk_buffer_append(body, sk_buffer_from(&lists, 0));
}

static SK_RESULT check_signature(size_t scheme, sk_bytes message, sk_bytes signature,
                                 mbedtls_pk_context *key) {
  const mbedtls_md_info_t *algorithm = mbedtls_md_info_from_type(SCHEMES[scheme].hash);
  const size_t size = mbedtls_md_get_size(algorithm);
  const mbedtls_pk_rsassa_pss_options pss = {SCHEMES[scheme].hash, (int)size};
  uint8_t hash[MBEDTLS_MD_MAX_SIZE];
  bool proved = mbedtls_md(algorithm, message.data, message.size, hash) == 0 &&
                mbedtls_pk_verify_ext(
                    SCHEMES[scheme].key, SCHEMES[scheme].key == MBEDTLS_PK_RSASSA_PSS ? &pss : NULL,
                    key, SCHEMES[scheme].hash, hash, size, signature.data, signature.size) == 0;
  return proved ? SK_OK : SK_E_CERTIFICATE_UNPROVEN;
}

sk_error sk_proof_check(bool tls13, sk_bytes body, sk_bytes transcript, mbedtls_pk_context *key) {
  SK_LOCAL_BUFFER(message);
  uint32_t id_and_size = 0;
  SK_ENSURE(sk_take_u32(&body, &id_and_size) == SK_OK && (id_and_size & 0xffff) == body.size,
            SK_E_CERTIFICATE_UNPROVEN);
  SK_TRY(tls13 ? sk_buffer_append(&message, TLS13_CONTEXT) : SK_OK);
  SK_TRY(sk_buffer_append(&message, transcript));
  for (size_t i = 0; i < SK_COUNT(SCHEMES); i++) {
    /* TLS 1.3 allows PKCS #1 version 1.5 only within certificates. */
    if (SCHEMES[i].id == id_and_size >> 16 && !(tls13 && SCHEMES[i].key == MBEDTLS_PK_RSA)) {
      return check_signature(i, sk_buffer_from(&message, 0), body, key);
    }
  }
  return SK_E_CERTIFICATE_UNPROVEN;
}
