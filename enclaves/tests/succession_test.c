/* Bundles that an outdated copy of the owner's folder could sign. */

#include "bundles.h"

/* A bundle in brief. Each payload key has a letter: r reads, w writes, x is retired, and a space
 * skips an id. A capital gives the key another secret. Each letter of `revoked` is a client, and a
 * digit is a time until which the one before it is revoked. */
typedef struct {
  const char *keys;
  const char *revoked;
  bool other_names;
  uint8_t time;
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
  const uint8_t time[8] = {[7] = brief.time};
  fields = replaced(fields, SK_FIELD_TIME, SK_ARRAY(time));
  for (uint8_t i = 0; brief.keys[i]; i++) {
    fields = brief.keys[i] == ' ' ? fields : with_key(fields, i + 1, brief.keys[i]);
  }
  for (const char *client = brief.revoked; client && *client; client++) {
    const uint8_t until[8] = {[7] = (uint8_t)(*client - '0')};
    fields = *client <= '9'
                 ? with_field(fields, SK_FIELD_REVOKED_UNTIL, SK_ARRAY(until))
                 : with_field(fields, SK_FIELD_REVOKED, (sk_bytes){(const uint8_t *)client, 1});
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

TEST(a_revocation_may_go_only_after_the_last_second_of_its_certificates) {
  CHECK(follows((sketch){"w", "a5"}, (sketch){"w", .time = 4}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(follows((sketch){"w", "a5"}, (sketch){"w", .time = 5}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK_OK(follows((sketch){"w", "a5"}, (sketch){"w", .time = 6}));
  CHECK_OK(follows((sketch){"w", "a5b"}, (sketch){"w", "ab", .time = 6}));
}

TEST(a_lapse_is_judged_by_the_old_bundles_word_and_the_new_bundles_time) {
  CHECK(follows((sketch){"w", "a"}, (sketch){"w", "1", .time = 9}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(follows((sketch){"w", "a5", .time = 9}, (sketch){"w"}) == SK_E_BUNDLE_REVOCATIONS);
}

TEST(a_lapse_frees_no_other_revocation) {
  const sketch before = {"w", "ab1c9d"};
  CHECK_OK(follows(before, (sketch){"w", "acd", .time = 5}));
  CHECK(follows(before, (sketch){"w", "cd", .time = 5}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(follows(before, (sketch){"w", "ad", .time = 5}) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(follows(before, (sketch){"w", "ac", .time = 5}) == SK_E_BUNDLE_REVOCATIONS);
}

/* Whether a revocation may go much later, if this field follows it. */
static sk_error drops_before(uint32_t tag, sk_bytes value, size_t cut) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *old = NULL;
  sk_bytes fields = fields_of((sketch){"w", "a"}, "0000000000000001");
  CHECK_OK(sk_bundle_new(with_field(fields, tag, value), &old));
  old->fields.size -= cut;
  BUNDLE(fields_of((sketch){"w", .time = 9}, "0000000000000002"));
  return sk_succession_check(old, bundle);
}

TEST(only_a_whole_time_under_its_own_tag_is_a_lapse) {
  const sk_bytes time = hex("0000000000000001");
  CHECK_OK(drops_before(24, time, 0));
  CHECK(drops_before(24, time, 1) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(drops_before(24, hex("00000001"), 0) == SK_E_BUNDLE_REVOCATIONS);
  CHECK(drops_before(999, time, 0) == SK_E_BUNDLE_REVOCATIONS);
}
