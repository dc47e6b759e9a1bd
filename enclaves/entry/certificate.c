#include "certificate.h"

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
  SK_TRY(sk_sha256((sk_bytes){certificate->pk_raw.p, certificate->pk_raw.len}, hash));
  return sk_field_has(bundle->fields, SK_FIELD_REVOKED, SK_ARRAY(hash)) ? SK_E_CERTIFICATE_REVOKED
                                                                        : SK_OK;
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
