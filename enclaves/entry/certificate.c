#include "certificate.h"

#include <mbedtls/oid.h>

#include "text.h"

static sk_bytes bytes_of(const mbedtls_x509_buf *buffer) {
  return (sk_bytes){buffer->p, buffer->len};
}

static int64_t seconds_since_1970(const mbedtls_x509_time *time) {
  /* Years that start in March end with their leap day. */
  int64_t year = time->year - (time->mon <= 2);
  int64_t day_of_year = (153 * ((time->mon + 9) % 12) + 2) / 5 + time->day - 1;
  int64_t days = year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
  return ((days * 24 + time->hour) * 60 + time->min) * 60 + time->sec;
}

int64_t sk_certificate_expiry(const mbedtls_x509_crt *certificate) {
  return seconds_since_1970(&certificate->valid_to);
}

uint32_t sk_certificate_check_dates(const mbedtls_x509_crt *certificate, uint64_t now) {
  if (now > INT64_MAX || sk_certificate_expiry(certificate) < (int64_t)now) {
    return MBEDTLS_X509_BADCERT_EXPIRED;
  }
  return seconds_since_1970(&certificate->valid_from) > (int64_t)now ? MBEDTLS_X509_BADCERT_FUTURE
                                                                     : 0;
}

sk_error sk_certificate_check_revoked(const mbedtls_x509_crt *certificate,
                                      const sk_bundle *bundle) {
  uint8_t hash[SK_HASH_SIZE];
  SK_TRY(sk_sha256(bytes_of(&certificate->pk_raw), hash));
  return sk_field_has(bundle->fields, SK_FIELD_REVOKED, SK_ARRAY(hash)) ? SK_E_CERTIFICATE_REVOKED
                                                                        : SK_OK;
}

static SK_RESULT add_fact(sk_buffer *facts, sk_fact tag, sk_bytes value) {
  SK_TRY(sk_buffer_append_u32(facts, tag));
  return sk_buffer_append_sized(facts, value);
}

/* A whole name is its attributes' types and texts, whatever kind of string holds them. */
static SK_RESULT add_name(sk_buffer *facts, sk_fact tag, const mbedtls_x509_name *name) {
  SK_LOCAL_BUFFER(whole);
  for (; name; name = name->next) {
    SK_LOCAL_BUFFER(text);
    SK_TRY(sk_text_append(&text, name->val.tag, bytes_of(&name->val)));
    sk_bytes type = bytes_of(&name->oid);
    bool cn = sk_equal(type, SK_LITERAL(MBEDTLS_OID_AT_CN));
    if (tag == SK_FACT_SUBJECT && (cn || sk_equal(type, SK_LITERAL(MBEDTLS_OID_AT_ORG_UNIT)))) {
      SK_TRY(add_fact(facts, cn ? SK_FACT_CN : SK_FACT_OU, sk_buffer_from(&text, 0)));
    }
    SK_TRY(sk_buffer_append_sized(&whole, type));
    SK_TRY(sk_buffer_append_sized(&whole, sk_buffer_from(&text, 0)));
  }
  return add_fact(facts, tag, sk_buffer_from(&whole, 0));
}

sk_error sk_certificate_facts(const mbedtls_x509_crt *certificate, sk_buffer *facts) {
  uint8_t hash[SK_HASH_SIZE];
  SK_TRY(sk_sha256(bytes_of(&certificate->pk_raw), hash));
  SK_TRY(add_name(facts, SK_FACT_SUBJECT, &certificate->subject));
  SK_TRY(add_name(facts, SK_FACT_ISSUER, &certificate->issuer));
  for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name;
       name = name->next) {
    int kind = name->buf.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
    if (kind == MBEDTLS_X509_SAN_DNS_NAME || kind == MBEDTLS_X509_SAN_RFC822_NAME ||
        kind == MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER) {
      SK_TRY(add_fact(facts, SK_FACT_NAME, bytes_of(&name->buf)));
    } else if (kind == MBEDTLS_X509_SAN_IP_ADDRESS) {
      SK_TRY(add_fact(facts, SK_FACT_ADDRESS, bytes_of(&name->buf)));
    }
  }
  return add_fact(facts, SK_FACT_KEY, SK_ARRAY(hash));
}

sk_error sk_certificate_error(uint32_t flags) {
  static const struct {
    uint32_t flags;
    sk_error error;
  } REASONS[] = {
      {MBEDTLS_X509_BADCERT_MISSING, SK_E_CERTIFICATE_MISSING},
      {MBEDTLS_X509_BADCERT_NOT_TRUSTED, SK_E_CERTIFICATE_FOREIGN},
      {MBEDTLS_X509_BADCERT_REVOKED, SK_E_CERTIFICATE_REVOKED},
      {MBEDTLS_X509_BADCERT_EXPIRED, SK_E_CERTIFICATE_EXPIRED},
      {MBEDTLS_X509_BADCERT_FUTURE, SK_E_CERTIFICATE_FUTURE},
      {MBEDTLS_X509_BADCERT_KEY_USAGE | MBEDTLS_X509_BADCERT_EXT_KEY_USAGE, SK_E_CERTIFICATE_USAGE},
  };
  for (size_t i = 0; i < SK_COUNT(REASONS); i++) {
    if (flags & REASONS[i].flags) {
      return REASONS[i].error;
    }
  }
  return SK_E_CERTIFICATE_UNSUPPORTED;
}
