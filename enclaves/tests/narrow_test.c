/* Bundles and random policies that are narrowed to one client, against the whole of them. */
#include "bundles.h"
#include "storage/payload.h"

enum { GROUPS = 3, DEPTH = 3 };

static const char *const NAMES[] = {"a", "b", "c"};

static void add_field(sk_buffer *fields, uint32_t tag, sk_bytes value) {
  CHECK_OK(sk_buffer_append_u32(fields, tag));
  CHECK_OK(sk_buffer_append_sized(fields, value));
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static sk_bytes conditions(uint32_t groups, int depth) {
  sk_buffer *list = test_buffer();
  for (uint32_t count = 1 + test_random(2); count > 0; count--) {
    const uint8_t number[8] = {[7] = (uint8_t)test_random(groups ? groups : 1)};
    const uint32_t numbered[] = {SK_CONDITION_SIZE_AT_MOST, SK_CONDITION_EPHEMERAL,
                                 SK_CONDITION_AFTER, SK_CONDITION_GROUP};
    uint32_t pick = test_random(depth > 0 ? 3 : 2);
    if (pick == 0) {
      add_field(list, SK_FACT_CN, text(NAMES[test_random(3)]));
    } else if (pick == 1) {
      add_field(list, numbered[test_random(groups ? 4 : 3)], SK_ARRAY(number));
    } else {
      add_field(list, SK_CONDITION_ANY, conditions(groups, depth - 1));
    }
  }
  return sk_buffer_from(list, 0);
}

/* Each pattern above the last level has the children a, b and *. */
static sk_bytes random_table(void) {
  sk_buffer *table = test_buffer();
  sk_buffer *groups = test_buffer();
  for (uint32_t i = 0; i < GROUPS; i++) {
    CHECK_OK(sk_buffer_append_sized(groups, conditions(i, 1)));
  }
  add_field(table, 1 + 3 + 9 + 27, sk_buffer_from(groups, 0));
  for (uint32_t i = 0; i < 1 + 3 + 9 + 27; i++) {
    sk_buffer *rules = test_buffer();
    while (test_random(3) == 0) {
      CHECK_OK(sk_buffer_append_u32(rules, 1 + test_random(1000)));
      add_field(rules, (2U << test_random(3)) | (test_random(4) ? 0 : SK_RULE_AND_BELOW),
                conditions(GROUPS, 1));
    }
    CHECK_OK(sk_buffer_append_sized(table, text(i == 0 ? "" : i % 3 ? NAMES[i % 3 - 1] : "*")));
    CHECK_OK(sk_buffer_append_u32(table, i < 1 + 3 + 9 ? 2 : 0));
    add_field(table, i < 1 + 3 + 9, sk_buffer_from(rules, 0));
  }
  return sk_buffer_from(table, 0);
}

static int32_t verdict(const sk_policy *policy, const char *name, sk_bytes path, sk_demand demand) {
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  const sk_node node = {.place = SK_PLACE_ORDINARY};
  add_field(&client.facts, SK_FACT_CN, text(name));
  CHECK_OK(sk_client_bind(&client, policy));
  return sk_policy_decide(policy, &client, &node, path, demand);
}

TEST(a_narrowed_policy_decides_alike_for_its_client_and_gives_no_other_more) {
  size_t whole_size = 0;
  size_t narrow_size = 0;
  int allowed = 0;
  for (int round = 0; round < 200; round++) {
    SK_CLEANUP(sk_policy_free) sk_policy whole = {0};
    SK_CLEANUP(sk_policy_free) sk_policy narrow = {0};
    SK_CLEANUP(sk_client_free) sk_client client = {0};
    SK_LOCAL_BUFFER(narrowed);
    sk_bytes table = random_table();
    add_field(&client.facts, SK_FACT_CN, text("a"));
    CHECK_OK(sk_policy_init(&whole, table, 1));
    CHECK_OK(sk_policy_narrow(&whole, &client, &narrowed));
    CHECK_OK(sk_policy_init(&narrow, sk_buffer_from(&narrowed, 0), 1));
    whole_size += table.size;
    narrow_size += narrowed.size;
    for (int i = 0; i < 50; i++) {
      SK_LOCAL_BUFFER(names);
      for (uint32_t depth = 1 + test_random(DEPTH + 1); depth > 0; depth--) {
        CHECK_OK(sk_buffer_append(&names, text("/")));
        CHECK_OK(sk_buffer_append(&names, text(NAMES[test_random(3)])));
      }
      sk_bytes path = sk_buffer_from(&names, 0);
      sk_demand demand = {
          .rights = 1U << test_random(4), .size = test_random(3), .ephemeral = test_random(2)};
      int32_t own = verdict(&whole, "a", path, demand);
      CHECK(verdict(&narrow, "a", path, demand) == own);
      CHECK(verdict(&narrow, "b", path, demand) == SK_DENIED ||
            verdict(&whole, "b", path, demand) != SK_DENIED);
      allowed += own != SK_DENIED;
    }
  }
  CHECK(allowed > 1000 && allowed < 9000 && narrow_size < whole_size * 3 / 4);
}

TEST(a_narrowed_bundle_keeps_each_key_once) {
  SK_CLEANUP(sk_client_free) sk_client nobody = {0};
  sk_bundle *bundle = test_bundle();
  sk_bytes fields = bundle->fields;
  sk_bytes value = hex(GOLDEN_DATA);
  sk_bytes found;
  sk_node node;
  CHECK(sk_field_next(&fields, SK_FIELD_PAYLOAD_KEY, &found));
  CHECK_OK(sk_bundle_narrow(bundle, &nobody));
  fields = bundle->fields;
  CHECK(!sk_field_next(&fields, SK_FIELD_PAYLOAD_KEY, &found));
  CHECK_OK(sk_path_encrypt(&bundle->keys, text("/app"), false, test_buffer(), &node));
  CHECK_OK(sk_payload_decrypt(&bundle->keys, &node, &value, test_buffer()));
  CHECK(sk_equal(value, text("secret")));
}

TEST(a_narrowed_bundle_has_no_field_that_grows_with_the_deployment) {
  const sk_field grows[] = {SK_FIELD_CLIENT_CA,     SK_FIELD_TRUSTED,         SK_FIELD_REVOKED,
                            SK_FIELD_REVOKED_UNTIL, SK_FIELD_REVOKED_SERIALS, SK_FIELD_KEY_STATE};
  for (size_t i = 0; i < SK_COUNT(grows); i++) {
    SK_CLEANUP(sk_client_free) sk_client nobody = {0};
    sk_bytes fields = golden_fields();
    sk_bytes value;
    bool present = sk_field_next(&fields, grows[i], &value);
    BUNDLE(present ? golden_fields()
                   : with_field(golden_fields(), grows[i], hex("0000000000000001")));
    CHECK_OK(sk_bundle_narrow(bundle, &nobody));
    fields = bundle->fields;
    CHECK(!sk_field_next(&fields, grows[i], &value));
  }
}

static sk_error follows_narrowed(sk_bytes next) {
  SK_CLEANUP(sk_client_free) sk_client nobody = {0};
  SK_CLEANUP(sk_bundle_free) sk_bundle *narrowed = NULL;
  CHECK_OK(sk_bundle_new(golden_fields(), &narrowed));
  CHECK_OK(sk_bundle_narrow(narrowed, &nobody));
  BUNDLE(next);
  return sk_succession_check(narrowed, bundle);
}

static sk_bytes golden_with(sk_field tag, sk_bytes value) {
  return with_field(without_field(golden_fields(), tag), tag, value);
}

TEST(a_narrowed_bundle_gives_way_to_its_whole_and_to_no_other) {
  const uint8_t other[SK_HASH_SIZE] = {1};
  CHECK_OK(follows_narrowed(golden_fields()));
  CHECK(follows_narrowed(golden_with(SK_FIELD_RECIPIENT, SK_ARRAY(other))) == SK_E_MISUSE);
  CHECK(follows_narrowed(golden_with(SK_FIELD_OWNERS, SK_ARRAY(other))) == SK_E_BUNDLE_DEPLOYMENT);
}
