/* Bundles that an outdated copy of the owner's folder could sign. */
#include "provisioning/succession.h"

#include "bundles.h"

/* A bundle in brief. Each payload key has a letter: r reads, w writes, x is retired, and a space
 * skips an id. A capital gives the key another secret. Each letter of `revoked` is a client. */
typedef struct {
  const char *keys;
  const char *revoked;
  bool other_names;
} sketch;

static sk_bytes replaced(sk_bytes fields, sk_field tag, sk_bytes value) {
  return with_field(without_field(fields, tag), tag, value);
}

static sk_bytes with_key(sk_bytes fields, uint8_t id, char letter) {
  const uint8_t code = letter == 'x' ? SK_KEY_RETIRED : letter == 'w' ? SK_KEY_WRITE : SK_KEY_READ;
  const uint8_t state[] = {0, 0, 0, id, 0, 0, 0, code};
  const uint8_t secret[4 + SK_KEY_SIZE] = {0, 0, 0, id, id, letter == 'R'};
  fields = with_field(fields, SK_FIELD_KEY_STATE, SK_ARRAY(state));
  return letter == 'x' ? fields : with_field(fields, SK_FIELD_PAYLOAD_KEY, SK_ARRAY(secret));
}

static sk_bytes fields_of(sketch brief, const char *serial) {
  const uint8_t root[SK_BLOCK_SIZE] = {brief.other_names};
  sk_bytes fields = without_field(golden_fields(), SK_FIELD_REVOKED);
  fields = without_field(without_field(fields, SK_FIELD_KEY_STATE), SK_FIELD_PAYLOAD_KEY);
  fields = replaced(fields, SK_FIELD_SERIAL, hex(serial));
  fields = replaced(fields, SK_FIELD_ROOT_SIV, SK_ARRAY(root));
  for (uint8_t i = 0; brief.keys[i]; i++) {
    fields = brief.keys[i] == ' ' ? fields : with_key(fields, i + 1, brief.keys[i]);
  }
  for (const char *client = brief.revoked; client && *client; client++) {
    fields = with_field(fields, SK_FIELD_REVOKED, (sk_bytes){(const uint8_t *)client, 1});
  }
  return fields;
}

static sk_error follows(sketch before, sketch after) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *old = NULL;
  CHECK_OK(sk_bundle_new(fields_of(before, "0000000000000001"), &old));
  BUNDLE(fields_of(after, "0000000000000002"));
  return sk_succession_check(old, bundle);
}

TEST(a_renewal_a_rotation_and_a_rekey_may_follow) {
  CHECK_OK(follows((sketch){"xrw"}, (sketch){"xrw"}));
  CHECK_OK(follows((sketch){"w"}, (sketch){"wr"}));
  CHECK_OK(follows((sketch){"wr"}, (sketch){"rw"}));
  CHECK_OK(follows((sketch){"rwr"}, (sketch){"xxxw", .other_names = true}));
}

TEST(no_key_is_dropped_without_being_retired) {
  CHECK(follows((sketch){"wr"}, (sketch){"w"}) == SK_E_BUNDLE_KEYS);
  CHECK(follows((sketch){"rw"}, (sketch){"x xw"}) == SK_E_BUNDLE_KEYS);
  CHECK(follows((sketch){"rw"}, (sketch){"Rw"}) == SK_E_BUNDLE_KEYS);
  CHECK(follows((sketch){"rw"}, (sketch){"xrw", .other_names = true}) == SK_E_BUNDLE_KEYS);
}

TEST(a_key_that_lies_past_the_end_of_the_list_does_not_count) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *old = NULL;
  CHECK_OK(sk_bundle_new(fields_of((sketch){"wr"}, "0000000000000001"), &old));
  BUNDLE(fields_of((sketch){"wr"}, "0000000000000002"));
  sk_bundle shorter = *bundle;
  shorter.keys.payload_count--;
  CHECK(sk_succession_check(old, &shorter) == SK_E_BUNDLE_KEYS);
}

TEST(no_key_comes_back_into_use) {
  CHECK(follows((sketch){"xw"}, (sketch){"rw"}) == SK_E_BUNDLE_KEYS);
  CHECK(follows((sketch){"rw"}, (sketch){"wr"}) == SK_E_BUNDLE_KEYS);
}

TEST(every_revocation_stays_in_whatever_order) {
  CHECK_OK(follows((sketch){"w", "ac"}, (sketch){"w", "abcd"}));
  CHECK_OK(follows((sketch){"w", "abc"}, (sketch){"w", "cba"}));
  CHECK(follows((sketch){"w", "abc"}, (sketch){"w", "acd"}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(follows((sketch){"w", "a"}, (sketch){"w"}) == SK_E_BUNDLE_REVOCATIONS);
}
