/* A CA's name constraints (RFC 5280, section 4.2.1.10), which Mbed TLS does not know. */
#include <mbedtls/oid.h>

#include "certificate.h"
#include "trust.h"

enum { PERMITTED = 0xa0, EXCLUDED = 0xa1, ADDRESS_MAX = 16 };

static uint8_t lower(uint8_t character) {
  return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
}

static bool ends_with(sk_bytes text, sk_bytes end) {
  bool same = end.size <= text.size;
  for (size_t i = 1; same && i <= end.size; i++) {
    same = lower(text.data[text.size - i]) == lower(end.data[end.size - i]);
  }
  return same;
}

static bool same_text(sk_bytes a, sk_bytes b) { return a.size == b.size && ends_with(a, b); }

/* A base that is empty or starts with a dot covers all that ends in it. Any other covers itself,
 * and what has `joint` before it. */
static bool covers_text(sk_bytes base, sk_bytes name, int joint) {
  return ends_with(name, base) &&
         (base.size == 0 || base.data[0] == '.' || base.size == name.size ||
          name.data[name.size - base.size - 1] == joint);
}

/* Of scheme://user@host:port/path?query#fragment. */
static sk_bytes host_of(sk_bytes uri) {
  sk_bytes part;
  if (!sk_take_until(&uri, ':', &part) || !sk_skip(&uri, SK_LITERAL("//"))) {
    return SK_LITERAL("");
  }
  for (const char *end = "/?#"; *end; end++) {
    sk_take_until(&uri, (uint8_t)*end, &part);
    uri = part;
  }
  while (sk_take_until(&uri, '@', &part)) {
  }
  sk_take_until(&part, ':', &uri);
  return uri;
}

/* The base is an address and a mask. */
static bool covers_address(sk_bytes base, sk_bytes address) {
  bool inside = base.size == 2 * address.size;
  for (size_t i = 0; inside && i < address.size; i++) {
    inside = ((address.data[i] ^ base.data[i]) & base.data[address.size + i]) == 0;
  }
  return inside;
}

static bool is_empty_name(sk_bytes der) { return sk_equal(der, SK_LITERAL("\x30\0")); }

static SK_RESULT flatten(sk_bytes der, sk_buffer *flat) {
  const mbedtls_x509_buf name = {MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_DIRECTORY_NAME,
                                 der.size, (unsigned char *)der.data};
  SK_CLEANUP(mbedtls_x509_free_subject_alt_name) mbedtls_x509_subject_alternative_name read = {0};
  if (is_empty_name(der)) {
    return SK_OK;
  }
  SK_ENSURE(mbedtls_x509_parse_subject_alt_name(&name, &read) == 0, SK_E_CERTIFICATE_NAME);
  return sk_certificate_flatten_name(&read.san.directory_name, flat);
}

/* Names are compared as the policy reads them, so that no other kind of string evades a base. */
static SK_RESULT covers_directory(sk_bytes base, sk_bytes name, bool *inside) {
  SK_LOCAL_BUFFER(flat_base);
  SK_LOCAL_BUFFER(flat_name);
  SK_TRY(flatten(base, &flat_base));
  SK_TRY(flatten(name, &flat_name));
  base = sk_buffer_from(&flat_base, 0);
  name = sk_buffer_from(&flat_name, 0);
  *inside = true;
  for (sk_bytes wanted, found, type = {0}; *inside && sk_take_sized(&base, &wanted) == SK_OK;) {
    *inside = sk_take_sized(&name, &type) == SK_OK && sk_equal(type, wanted) &&
              sk_take_sized(&base, &wanted) == SK_OK && sk_take_sized(&name, &found) == SK_OK &&
              same_text(wanted, found);
  }
  return SK_OK;
}

static SK_RESULT covers(int kind, sk_bytes base, sk_bytes name, bool *inside) {
  switch (kind) {
    case MBEDTLS_X509_SAN_DNS_NAME:
      *inside = covers_text(base, name, '.');
      return SK_OK;
    case MBEDTLS_X509_SAN_RFC822_NAME:
      *inside = covers_text(base, name, '@');
      return SK_OK;
    case MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER:
      *inside = covers_text(base, host_of(name), -1);
      return SK_OK;
    case MBEDTLS_X509_SAN_IP_ADDRESS:
      *inside = covers_address(base, name);
      return SK_OK;
    case MBEDTLS_X509_SAN_DIRECTORY_NAME:
      return covers_directory(base, name, inside);
    default: /* a kind of name that is constrained, and that we cannot compare */
      return SK_E_CERTIFICATE_NAME;
  }
}

/* Takes the list with `tag`, if there is one. It restricts only the kinds of name that it has. */
static SK_RESULT check_list(sk_bytes *lists, int tag, int kind, sk_bytes name) {
  sk_bytes subtrees = {0};
  bool restricted = false;
  bool inside = false;
  sk_der_take(lists, tag, &subtrees);
  while (!inside && subtrees.size > 0) {
    sk_bytes subtree = {0};
    sk_bytes base;
    sk_der_take(&subtrees, SK_DER_SEQUENCE, &subtree);
    const uint8_t *base_tag = subtree.data;
    SK_ENSURE(sk_der_take(&subtree, SK_DER_ANY, &base), SK_E_CERTIFICATE_NAME);
    sk_skip(&subtree, SK_LITERAL("\x80\1\0")); /* the default minimum; no other bound is allowed */
    SK_ENSURE(subtree.size == 0, SK_E_CERTIFICATE_NAME);
    if ((*base_tag & MBEDTLS_ASN1_TAG_VALUE_MASK) == kind) {
      restricted = true;
      SK_TRY(covers(kind, base, name, &inside));
    }
  }
  return (tag == EXCLUDED ? !inside : inside || !restricted) ? SK_OK : SK_E_CERTIFICATE_NAME;
}

static SK_RESULT check_name(sk_bytes lists, int kind, sk_bytes name) {
  SK_TRY(check_list(&lists, PERMITTED, kind, name));
  SK_TRY(check_list(&lists, EXCLUDED, kind, name));
  return lists.size == 0 ? SK_OK : SK_E_CERTIFICATE_NAME;
}

/* Labels of letters, digits and hyphens, and more than a number. */
static bool is_host_name(sk_bytes text) {
  bool numeric = true;
  uint8_t last = '.';
  for (size_t i = 0; i < text.size; last = text.data[i++]) {
    uint8_t next = lower(text.data[i]);
    bool letter = next >= 'a' && next <= 'z';
    if (!letter && !(next >= '0' && next <= '9') &&
        !(last != '.' && (next == '-' || next == '.'))) {
      return false;
    }
    numeric = numeric && !letter && next != '-';
  }
  return last != '.' && !numeric;
}

/* As in stock ZooKeeper, a common name that reads as an address or a host's name stands in for an
 * alternative name of that kind, unless `kinds` has the bit of that kind. */
static SK_RESULT check_common_name(sk_bytes lists, const mbedtls_x509_buf *value, uint32_t kinds) {
  SK_LOCAL_BUFFER(text);
  uint32_t address[ADDRESS_MAX / 4];
  SK_TRY(sk_text_append(&text, value->tag, sk_der_bytes(value)));
  SK_TRY(sk_buffer_append(&text, SK_LITERAL("\0")));
  sk_bytes name = {text.data, text.size - 1};
  size_t size = mbedtls_x509_crt_parse_cn_inet_pton((const char *)text.data, address);
  int kind = size > 0 ? MBEDTLS_X509_SAN_IP_ADDRESS : MBEDTLS_X509_SAN_DNS_NAME;
  if (kinds & 1U << kind || (size == 0 && !is_host_name(name))) {
    return SK_OK;
  }
  return check_name(lists, kind, size > 0 ? (sk_bytes){(uint8_t *)address, size} : name);
}

static SK_RESULT check_subject(sk_bytes lists, const mbedtls_x509_crt *certificate,
                               uint32_t kinds) {
  const mbedtls_x509_buf *common = NULL;
  for (const mbedtls_x509_name *part = &certificate->subject; part; part = part->next) {
    sk_bytes type = sk_der_bytes(&part->oid);
    if (sk_equal(type, SK_LITERAL(MBEDTLS_OID_AT_CN))) {
      common = &part->val;
    } else if (kinds == 0 && sk_equal(type, SK_LITERAL(MBEDTLS_OID_PKCS9_EMAIL))) {
      SK_TRY(check_name(lists, MBEDTLS_X509_SAN_RFC822_NAME, sk_der_bytes(&part->val)));
    }
  }
  SK_TRY(
      check_name(lists, MBEDTLS_X509_SAN_DIRECTORY_NAME, sk_der_bytes(&certificate->subject_raw)));
  return common ? check_common_name(lists, common, kinds) : SK_OK;
}

sk_error sk_constraints_check(sk_bytes constraints, const mbedtls_x509_crt *certificate) {
  sk_bytes lists = {0};
  uint32_t kinds = 0;
  const bool has_subject = !is_empty_name(sk_der_bytes(&certificate->subject_raw));
  SK_ENSURE(sk_der_take(&constraints, SK_DER_SEQUENCE, &lists), SK_E_CERTIFICATE_NAME);
  for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name && name->buf.p;
       name = name->next) {
    int kind = name->buf.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
    kinds |= 1U << kind;
    SK_TRY(check_name(lists, kind, sk_der_bytes(&name->buf)));
  }
  return has_subject ? check_subject(lists, certificate, kinds) : SK_OK;
}
