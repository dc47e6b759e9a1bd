/* The extensions of a path of certificates, judged as stock ZooKeeper's JDK judges them. */
#include <mbedtls/oid.h>

#include "certificate.h"
#include "trust.h"

/* The last number of an extension's id, which starts with 2.5.29. */
enum {
  OTHER = 0,
  KEY_USAGE = 15,
  ALTERNATIVE_NAMES = 17,
  BASIC_CONSTRAINTS = 19,
  NAME_CONSTRAINTS = 30,
  POLICIES = 32,
  POLICY_MAPPINGS = 33,
  POLICY_CONSTRAINTS = 36,
  EXTENDED_KEY_USAGE = 37,
  INHIBIT_ANY_POLICY = 54,
};

typedef struct {
  int id;
  bool critical;
  sk_bytes value;
} extension;

static sk_bytes extensions_of(const mbedtls_x509_crt *certificate) {
  sk_bytes field = sk_der_bytes(&certificate->v3_ext);
  sk_bytes list = {0};
  sk_der_take(&field, SK_DER_SEQUENCE, &list);
  return list;
}

static SK_RESULT take_extension(sk_bytes *list, extension *taken) {
  sk_bytes fields = {0};
  sk_bytes id = {0};
  sk_bytes flag = SK_LITERAL("\0");
  sk_der_take(list, SK_DER_SEQUENCE, &fields);
  sk_der_take(&fields, MBEDTLS_ASN1_OID, &id);
  sk_der_take(&fields, MBEDTLS_ASN1_BOOLEAN, &flag);
  taken->id = sk_skip(&id, SK_LITERAL(MBEDTLS_OID_ID_CE)) && id.size == 1 ? id.data[0] : OTHER;
  taken->critical = !sk_equal(flag, SK_LITERAL("\0"));
  return sk_der_take(&fields, MBEDTLS_ASN1_OCTET_STRING, &taken->value)
             ? SK_OK
             : SK_E_CERTIFICATE_MALFORMED;
}

static bool has_extension(sk_chain chain, int id) {
  bool found = false;
  for (size_t i = 0; i < chain.count; i++) {
    sk_bytes list = extensions_of(chain.certificates[i]);
    for (extension next; list.size > 0 && take_extension(&list, &next) == SK_OK;) {
      found = found || next.id == id;
    }
  }
  return found;
}

static bool lists_policy(const mbedtls_x509_crt *certificate, sk_bytes policy) {
  const mbedtls_x509_sequence *listed = &certificate->certificate_policies;
  while (listed && !sk_equal(sk_der_bytes(&listed->buf), policy)) {
    listed = listed->next;
  }
  return listed;
}

static bool all_allow(sk_chain chain, sk_bytes policy, bool any_counts) {
  const sk_bytes any = SK_LITERAL(MBEDTLS_OID_ANY_POLICY);
  bool allowed = policy.size > 0 && (any_counts || !sk_equal(policy, any));
  for (size_t i = 0; allowed && i < chain.count; i++) {
    allowed = lists_policy(chain.certificates[i], policy) ||
              (any_counts && lists_policy(chain.certificates[i], any));
  }
  return allowed;
}

/* Whether one policy runs through the whole chain. This is stricter than RFC 5280: a mapping ends
 * every policy, and inhibitAnyPolicy takes effect in the whole chain. */
static bool shares_a_policy(sk_chain chain) {
  bool any_counts = !has_extension(chain, INHIBIT_ANY_POLICY);
  bool shared = chain.count == 0;
  for (size_t i = 0; i < chain.count; i++) {
    for (const mbedtls_x509_sequence *policy = &chain.certificates[i]->certificate_policies;
         policy && !shared; policy = policy->next) {
      shared = all_allow(chain, sk_der_bytes(&policy->buf), any_counts);
    }
  }
  return shared && !has_extension(chain, POLICY_MAPPINGS);
}

/* The value says after how many further certificates a policy is required, if ever. */
static SK_RESULT check_required_policy(sk_bytes value, sk_chain chain, size_t depth) {
  sk_bytes fields = {0};
  sk_bytes skipped = {0};
  SK_ENSURE(sk_der_take(&value, SK_DER_SEQUENCE, &fields), SK_E_CERTIFICATE_POLICY);
  bool required = sk_der_take(&fields, MBEDTLS_ASN1_CONTEXT_SPECIFIC, &skipped) &&
                  (skipped.size != 1 || skipped.data[0] <= depth);
  return !required || shares_a_policy(chain) ? SK_OK : SK_E_CERTIFICATE_POLICY;
}

/* The JDK refuses a critical policy with a qualifier, such as a notice to show, unless the policies
 * above it have already come to nothing. */
static SK_RESULT check_qualifiers(sk_bytes value, sk_chain above) {
  sk_bytes policies = {0};
  bool qualified = false;
  sk_der_take(&value, SK_DER_SEQUENCE, &policies);
  for (sk_bytes policy, id; sk_der_take(&policies, SK_DER_SEQUENCE, &policy) &&
                            sk_der_take(&policy, MBEDTLS_ASN1_OID, &id);) {
    qualified = qualified || (policy.size > 0 && !sk_equal(id, SK_LITERAL(MBEDTLS_OID_ANY_POLICY)));
  }
  return qualified && shares_a_policy(above) ? SK_E_CERTIFICATE_POLICY : SK_OK;
}

/* A CA that certifies its own next key is exempt, since that names nobody new. */
static SK_RESULT check_names_below(sk_bytes constraints, sk_chain chain, size_t depth) {
  for (size_t i = 0; i < depth; i++) {
    const mbedtls_x509_crt *below = chain.certificates[i];
    if (i == 0 || !sk_equal(sk_der_bytes(&below->subject_raw), sk_der_bytes(&below->issuer_raw))) {
      SK_TRY(sk_constraints_check(constraints, below));
    }
  }
  return SK_OK;
}

static SK_RESULT check_extension(extension checked, sk_chain chain, size_t depth) {
  const sk_chain above = {chain.certificates + depth + 1, chain.count - depth - 1};
  switch (checked.id) {
    case NAME_CONSTRAINTS:
      return check_names_below(checked.value, chain, depth);
    case POLICY_CONSTRAINTS:
      return check_required_policy(checked.value, chain, depth);
    case POLICIES:
      return checked.critical ? check_qualifiers(checked.value, above) : SK_OK;
    case KEY_USAGE:
    case ALTERNATIVE_NAMES:
    case BASIC_CONSTRAINTS:
    case POLICY_MAPPINGS:
    case EXTENDED_KEY_USAGE:
    case INHIBIT_ANY_POLICY:
      return SK_OK;
    default:
      return checked.critical ? SK_E_CERTIFICATE_EXTENSION : SK_OK;
  }
}

sk_error sk_extensions_check(sk_chain chain) {
  for (size_t depth = 0; depth < chain.count; depth++) {
    sk_bytes list = extensions_of(chain.certificates[depth]);
    for (extension next = {0}; list.size > 0;) {
      SK_TRY(take_extension(&list, &next));
      SK_TRY(check_extension(next, chain, depth));
    }
  }
  return SK_OK;
}
