#include "certificate.h"

#include <mbedtls/oid.h>

/* Mbed TLS adds the code of a cause to that of its effect. */
#define NOT_IN_TABLE MBEDTLS_ERR_OID_NOT_FOUND

static int defer_extension(void *context, const mbedtls_x509_crt *certificate,
                           const mbedtls_x509_buf *id, int critical, const unsigned char *start,
                           const unsigned char *end) {
  return 0;
}

sk_error sk_certificate_parse(mbedtls_x509_crt *list, sk_bytes der) {
  switch (mbedtls_x509_crt_parse_der_with_ext_cb(list, der.data, der.size, true, defer_extension,
                                                 NULL)) {
    case 0:
      return SK_OK;
    case MBEDTLS_ERR_X509_ALLOC_FAILED:
      return SK_E_MEMORY;
    case MBEDTLS_ERR_PK_UNKNOWN_PK_ALG:
    case MBEDTLS_ERR_PK_UNKNOWN_NAMED_CURVE:
      return SK_E_CERTIFICATE_UNSUPPORTED;
    case MBEDTLS_ERR_X509_UNKNOWN_SIG_ALG + NOT_IN_TABLE:
      return SK_E_CERTIFICATE_SIGNATURE;
    default:
      return SK_E_CERTIFICATE_MALFORMED;
  }
}

/* Such a key is an RSA key under another name. Its limits on hashes and salts are ignored. */
int sk_pk_parse_subpubkey(unsigned char **at, const unsigned char *end, mbedtls_pk_context *key) {
  sk_bytes rest = {*at, (size_t)(end - *at)};
  sk_bytes info;
  sk_bytes algorithm;
  sk_bytes bits = {0};
  if (!sk_der_take(&rest, SK_DER_SEQUENCE, &info) ||
      !sk_der_take(&info, SK_DER_SEQUENCE, &algorithm) ||
      !sk_starts_with(algorithm, SK_LITERAL("\x06\x09" MBEDTLS_OID_RSASSA_PSS))) {
    return mbedtls_pk_parse_subpubkey(at, end, key);
  }
  *at = (unsigned char *)rest.data;
  sk_der_take(&info, MBEDTLS_ASN1_BIT_STRING, &bits);
  bool read = sk_skip(&bits, SK_LITERAL("\0")) &&
              mbedtls_pk_parse_public_key(key, bits.data, bits.size) == 0;
  return read ? 0 : MBEDTLS_ERR_PK_INVALID_PUBKEY;
}

static int64_t seconds_since_1970(const mbedtls_x509_time *time) {
  /* Years that start in March end with their leap day. */
  int64_t year = time->year - (time->mon <= 2);
  int64_t day_of_year = (153 * ((time->mon + 9) % 12) + 2) / 5 + time->day - 1;
  int64_t days = year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
  return ((days * 24 + time->hour) * 60 + time->min) * 60 + time->sec;
}

sk_error sk_certificate_check_dates(const mbedtls_x509_crt *certificate, uint64_t now) {
  SK_ENSURE(now <= INT64_MAX && seconds_since_1970(&certificate->valid_to) >= (int64_t)now,
            SK_E_CERTIFICATE_EXPIRED);
  SK_ENSURE(seconds_since_1970(&certificate->valid_from) <= (int64_t)now, SK_E_CERTIFICATE_FUTURE);
  return SK_OK;
}

sk_error sk_certificate_flatten_name(const mbedtls_x509_name *name, sk_buffer *flat) {
  for (; name; name = name->next) {
    SK_LOCAL_BUFFER(text);
    SK_TRY(sk_text_append(&text, name->val.tag, sk_der_bytes(&name->val)));
    SK_TRY(sk_buffer_append_sized(flat, sk_der_bytes(&name->oid)));
    SK_TRY(sk_buffer_append_sized(flat, sk_buffer_from(&text, 0)));
  }
  return SK_OK;
}

static SK_RESULT add_name(sk_buffer *facts, sk_fact tag, const mbedtls_x509_name *name) {
  SK_LOCAL_BUFFER(whole);
  SK_TRY(sk_certificate_flatten_name(name, &whole));
  sk_bytes rest = sk_buffer_from(&whole, 0);
  for (sk_bytes type, text; tag == SK_FACT_SUBJECT && sk_take_sized(&rest, &type) == SK_OK;) {
    SK_TRY(sk_take_sized(&rest, &text));
    bool cn = sk_equal(type, SK_LITERAL(MBEDTLS_OID_AT_CN));
    if (cn || sk_equal(type, SK_LITERAL(MBEDTLS_OID_AT_ORG_UNIT))) {
      SK_TRY(sk_buffer_append_field(facts, cn ? SK_FACT_CN : SK_FACT_OU, text));
    }
  }
  return sk_buffer_append_field(facts, tag, sk_buffer_from(&whole, 0));
}

/* A rule gives only a name's text, and a CA's constraints hold for one kind of name. So a text
 * counts as one kind only, or a CA for some hosts could write any host's name into a mailbox. */
static int kind_by_shape(sk_bytes name) {
  sk_bytes before;
  if (sk_take_until(&name, ':', &before)) {
    return MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER;
  }
  return sk_take_until(&before, '@', &name) ? MBEDTLS_X509_SAN_RFC822_NAME
                                            : MBEDTLS_X509_SAN_DNS_NAME;
}

sk_error sk_certificate_facts(const mbedtls_x509_crt *certificate, sk_buffer *facts) {
  SK_LOCAL_BUFFER(writer);
  uint8_t hash[SK_HASH_SIZE];
  SK_TRY(sk_sha256(sk_der_bytes(&certificate->pk_raw), hash));
  SK_TRY(add_name(facts, SK_FACT_SUBJECT, &certificate->subject));
  SK_TRY(add_name(facts, SK_FACT_ISSUER, &certificate->issuer));
  for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name;
       name = name->next) {
    int kind = name->buf.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
    if (kind == kind_by_shape(sk_der_bytes(&name->buf))) {
      SK_TRY(sk_buffer_append_field(facts, SK_FACT_NAME, sk_der_bytes(&name->buf)));
    } else if (kind == MBEDTLS_X509_SAN_IP_ADDRESS) {
      SK_TRY(sk_buffer_append_field(facts, SK_FACT_ADDRESS, sk_der_bytes(&name->buf)));
    }
  }
  SK_TRY(sk_buffer_append(&writer, SK_ARRAY(hash)));
  SK_TRY(sk_buffer_append(&writer, sk_der_bytes(&certificate->subject_raw)));
  SK_TRY(sk_buffer_append_field(facts, SK_FACT_WRITER, sk_buffer_from(&writer, 0)));
  return sk_buffer_append_field(facts, SK_FACT_KEY, SK_ARRAY(hash));
}
