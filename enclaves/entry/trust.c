#define MBEDTLS_ALLOW_PRIVATE_ACCESS /* for a certificate's usages */
#include "trust.h"

#include <mbedtls/oid.h>

#include "certificate.h"

/* Gathers the certificates from the client's up to a client CA, as Mbed TLS has found them. */
static int note(void *context, mbedtls_x509_crt *certificate, int depth, uint32_t *flags) {
  sk_chain *found = context;
  found->certificates[depth] = certificate;
  found->count++;
  return 0;
}

/* Mbed TLS takes the first issuer that follows a certificate, so a valid one is moved there. */
static void arrange(mbedtls_x509_crt *child, uint64_t now) {
  for (; child; child = child->next) {
    for (mbedtls_x509_crt **link = &child->next; *link; link = &(*link)->next) {
      mbedtls_x509_crt *issuer = *link;
      if (sk_equal(sk_der_bytes(&issuer->subject_raw), sk_der_bytes(&child->issuer_raw)) &&
          sk_certificate_check_dates(issuer, now) == SK_OK) {
        *link = issuer->next;
        issuer->next = child->next;
        child->next = issuer;
        break;
      }
    }
  }
}

/* A CRL names a certificate by its issuer and its serial number. */
static SK_RESULT check_serial(const mbedtls_x509_crt *certificate, const mbedtls_x509_crt *issuer,
                              const sk_bundle *bundle) {
  SK_LOCAL_BUFFER(name);
  uint8_t hash[SK_HASH_SIZE];
  sk_bytes fields = bundle->fields;
  sk_bytes marks;
  sk_bytes serial = sk_der_bytes(&certificate->serial);
  if (!sk_field_next(&fields, SK_FIELD_REVOKED_SERIALS, &marks)) {
    return SK_OK;
  }
  while (sk_skip(&serial, SK_LITERAL("\0"))) {
  }
  SK_TRY(sk_buffer_append(&name, sk_der_bytes(&issuer->pk_raw)));
  SK_TRY(sk_buffer_append(&name, serial));
  SK_TRY(sk_sha256(sk_buffer_from(&name, 0), hash));
  for (sk_bytes mark; sk_take(&marks, SK_SERIAL_MARK_SIZE, &mark) == SK_OK;) {
    SK_ENSURE(!sk_starts_with(SK_ARRAY(hash), mark), SK_E_CERTIFICATE_REVOKED);
  }
  return SK_OK;
}

/* The owner revokes public keys, since anyone can alter the bytes of an ECDSA signature and so the
 * hash of a whole certificate. */
static SK_RESULT check_standing(sk_chain chain, const sk_bundle *bundle, uint64_t now) {
  for (size_t i = 0; i < chain.count; i++) {
    uint8_t key[SK_HASH_SIZE];
    SK_TRY(sk_sha256(sk_der_bytes(&chain.certificates[i]->pk_raw), key));
    SK_ENSURE(!sk_field_has(bundle->fields, SK_FIELD_REVOKED, SK_ARRAY(key)),
              SK_E_CERTIFICATE_REVOKED);
    SK_TRY(sk_certificate_check_dates(chain.certificates[i], now));
    if (i > 0) {
      SK_TRY(check_serial(chain.certificates[i - 1], chain.certificates[i], bundle));
    }
  }
  return SK_OK;
}

/* The CAs are parsed for each use, so that they take no memory between handshakes. */
static SK_RESULT check_path(mbedtls_x509_crt *sent, const sk_bundle *bundle, uint64_t now,
                            bool valid_cas_only) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt cas = {0};
  const mbedtls_x509_crt *path[MBEDTLS_X509_MAX_VERIFY_CHAIN_SIZE] = {0};
  sk_chain found = {path, 0};
  uint32_t flags;
  for (sk_bytes fields = bundle->fields, der; sk_field_next(&fields, SK_FIELD_CLIENT_CA, &der);) {
    SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt ca = {0};
    SK_TRY(sk_certificate_parse(&ca, der));
    if (!valid_cas_only || sk_certificate_check_dates(&ca, now) == SK_OK) {
      SK_TRY(sk_certificate_parse(&cas, der));
    }
  }
  int code = mbedtls_x509_crt_verify(sent, &cas, NULL, NULL, &flags, note, &found);
  SK_ENSURE(!(flags & MBEDTLS_X509_BADCERT_NOT_TRUSTED), SK_E_CERTIFICATE_FOREIGN);
  SK_ENSURE(!(flags & MBEDTLS_X509_BADCERT_BAD_MD), SK_E_CERTIFICATE_SIGNATURE);
  SK_ENSURE(code == 0, SK_E_CERTIFICATE_UNSUPPORTED);
  SK_TRY(check_standing(found, bundle, now));
  return sk_extensions_check((sk_chain){path, found.count - 1});
}

/* A certificate that the owner trusts as it is needs no issuer, so only its key can be too weak. */
static SK_RESULT check_alone(const mbedtls_x509_crt *client, const sk_bundle *bundle,
                             uint64_t now) {
  bool rsa = mbedtls_pk_can_do(&client->pk, MBEDTLS_PK_RSA);
  SK_ENSURE(
      !rsa || mbedtls_pk_get_bitlen(&client->pk) >= mbedtls_x509_crt_profile_default.rsa_min_bitlen,
      SK_E_CERTIFICATE_UNSUPPORTED);
  return check_standing((sk_chain){&client, 1}, bundle, now);
}

static bool is_for_tls_clients(const mbedtls_x509_crt *client) {
  const sk_bytes purpose = SK_LITERAL(MBEDTLS_OID_CLIENT_AUTH);
  return mbedtls_x509_crt_check_key_usage(client, MBEDTLS_X509_KU_DIGITAL_SIGNATURE) == 0 &&
         mbedtls_x509_crt_check_extended_key_usage(client, (const char *)purpose.data,
                                                   purpose.size) == 0 &&
         (!mbedtls_x509_crt_has_ext_type(client, MBEDTLS_X509_EXT_NS_CERT_TYPE) ||
          client->ns_cert_type & MBEDTLS_X509_NS_CERT_TYPE_SSL_CLIENT);
}

sk_error sk_trust_check(mbedtls_x509_crt *sent, const sk_bundle *bundle, uint64_t host_time) {
  uint64_t now = host_time > bundle->time ? host_time : bundle->time;
  uint8_t hash[SK_HASH_SIZE];
  SK_ENSURE(!bundle->narrowed, SK_E_MISUSE); /* it has forgotten who is revoked */
  SK_TRY(sk_sha256(sk_der_bytes(&sent->raw), hash));
  arrange(sent, now);
  for (mbedtls_x509_crt *one = sent; one; one = one->next) { /* these would forbid signing too */
    one->key_usage &= ~(unsigned)(MBEDTLS_X509_KU_ENCIPHER_ONLY | MBEDTLS_X509_KU_DECIPHER_ONLY);
  }
  sk_error error = sk_field_has(bundle->fields, SK_FIELD_TRUSTED, SK_ARRAY(hash))
                       ? check_alone(sent, bundle, now)
                       : check_path(sent, bundle, now, true);
  if (error == SK_E_CERTIFICATE_FOREIGN) { /* the cause may be a CA's dates */
    error = check_path(sent, bundle, now, false);
  }
  SK_TRY(error);
  return is_for_tls_clients(sent) ? SK_OK : SK_E_CERTIFICATE_USAGE;
}
