/* Which bundle may replace the one in force. */
#include <mbedtls/constant_time.h>

#include "bundle.h"

/* A retired key is all zeros, and thus stays retired. A new name key retires all that came before
 * it. */
static bool carries_on(const sk_payload_key *old, const sk_payload_key *next, bool same_names) {
  return next->state == SK_KEY_RETIRED ||
         (same_names && mbedtls_ct_memcmp(old->secret, next->secret, SK_KEY_SIZE) == 0);
}

/* Both lists are in the order of their ids, and a key is never taken off a list. */
static SK_RESULT check_keys(const sk_keys *old, const sk_keys *next) {
  bool same_names = sk_equal(SK_ARRAY(old->root.bytes), SK_ARRAY(next->root.bytes));
  SK_ENSURE(next->payload_count >= old->payload_count, SK_E_BUNDLE_KEYS);
  for (size_t i = 0; i < old->payload_count; i++) {
    SK_ENSURE(next->payloads[i].id == old->payloads[i].id, SK_E_BUNDLE_KEYS);
    SK_ENSURE(carries_on(&old->payloads[i], &next->payloads[i], same_names), SK_E_BUNDLE_KEYS);
  }
  return next->writing->id >= old->writing->id ? SK_OK : SK_E_BUNDLE_KEYS;
}

/* The field right after a revocation may say when the key's last certificate expires. No
 * certificate is checked at a time before its bundle's, so a later bundle needs no revocation. */
static bool has_lapsed(sk_bytes after, uint64_t now) {
  uint32_t tag = 0;
  sk_bytes value = {0};
  uint64_t until = 0;
  return sk_take_field(&after, &tag, &value) == SK_OK && tag == SK_FIELD_REVOKED_UNTIL &&
         sk_take_u64(&value, &until) == SK_OK && until < now;
}

/* Each search starts where the last one ended, so lists in the same order take linear time. */
static SK_RESULT check_revocations(sk_bytes old, sk_bytes next, uint64_t now) {
  sk_bytes rest = next;
  for (sk_bytes revoked; sk_field_next(&old, SK_FIELD_REVOKED, &revoked);) {
    if (!has_lapsed(old, now) && !sk_field_find(&rest, SK_FIELD_REVOKED, revoked)) {
      rest = next;
      SK_ENSURE(sk_field_find(&rest, SK_FIELD_REVOKED, revoked), SK_E_BUNDLE_REVOCATIONS);
    }
  }
  return SK_OK;
}

/* The recipient is a provisioning key, which opens one bundle of this owner and no other. */
static SK_RESULT check_restores(const sk_bundle *narrowed, const sk_bundle *whole) {
  sk_bytes recipient;
  SK_TRY(sk_field_get(whole->fields, SK_FIELD_RECIPIENT, SK_HASH_SIZE, &recipient));
  return sk_field_has(narrowed->fields, SK_FIELD_RECIPIENT, recipient) ? SK_OK : SK_E_MISUSE;
}

sk_error sk_succession_check(const sk_bundle *old, const sk_bundle *next) {
  SK_ENSURE(sk_equal(SK_ARRAY(next->deployment), SK_ARRAY(old->deployment)),
            SK_E_BUNDLE_DEPLOYMENT);
  if (old->narrowed) {
    return check_restores(old, next);
  }
  SK_ENSURE(next->serial > old->serial, SK_E_BUNDLE_SERIAL);
  SK_TRY(check_keys(&old->keys, &next->keys));
  return check_revocations(old->fields, next->fields, next->time);
}
