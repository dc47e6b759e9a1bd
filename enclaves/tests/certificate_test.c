#include "certificate.h"

#include "check.h"

TEST(a_certificate_is_valid_from_its_first_second_to_its_last) {
  mbedtls_x509_crt certificate = {.valid_from = {2024, 2, 29, 12, 0, 0},
                                  .valid_to = {2100, 3, 1, 0, 0, 1}};
  const uint64_t first = 1709208000;
  const uint64_t last = 4107542401;
  CHECK(sk_certificate_check_dates(&certificate, first - 1) == MBEDTLS_X509_BADCERT_FUTURE);
  CHECK(sk_certificate_check_dates(&certificate, first) == 0);
  CHECK(sk_certificate_check_dates(&certificate, last) == 0);
  CHECK(sk_certificate_check_dates(&certificate, last + 1) == MBEDTLS_X509_BADCERT_EXPIRED);
  CHECK(sk_certificate_check_dates(&certificate, UINT64_MAX) == MBEDTLS_X509_BADCERT_EXPIRED);
}
