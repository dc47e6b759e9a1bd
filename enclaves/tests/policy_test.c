/* Policy tables that the owner's compiler would not make, and the edges of a verdict. */
#include "check.h"

/* A rule is line 4 | rights 4 | length 4 | conditions. This one allows anyone all, at any depth. */
#define ALLOW_ALL "000000010000013f00000000"

/* A table is count 4 | groups, then for each pattern: name | literals 4 | wild ones 4 | rules. */
#define TABLE(...) without_length(message(__VA_ARGS__))
#define ROOT_ONLY(groups, rules) TABLE("ixsiix", 1, groups, "", 0, 0, rules)

static sk_bytes without_length(sk_bytes whole) {
  sk_bytes body;
  CHECK_OK(sk_take_sized(&whole, &body));
  return body;
}

static sk_error load(sk_bytes table) {
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  return sk_policy_init(&policy, table, 0);
}

TEST(a_table_is_one_tree_of_named_patterns_and_nothing_more) {
  CHECK_OK(load(TABLE("ixsiixsiix", 2, "", "", 1, 0, "", "a", 0, 0, "")));
  CHECK(load(TABLE("ixsiixsiix", 2, "", "", 0, 0, "", "a", 0, 0, "")) == SK_E_MALFORMED);
  CHECK(load(TABLE("ixsiixsiix", 2, "", "", 0, 1, "", "", 0, 0, "")) == SK_E_MALFORMED);
  CHECK(load(TABLE("ixsiixb", 1, "", "", 0, 0, "", 0)) == SK_E_MALFORMED);
  CHECK(load(TABLE("ix", 0, "")) == SK_E_MALFORMED);
  CHECK(load(TABLE("ix", -1, "")) == SK_E_MALFORMED);
}

TEST(a_rules_line_cannot_pass_for_another_verdict) {
  CHECK_OK(load(ROOT_ONLY("", "7fffffff0000000200000000")));
  CHECK(load(ROOT_ONLY("", "000000000000000200000000")) == SK_E_MALFORMED);
  CHECK(load(ROOT_ONLY("", "ffffffff0000000200000000")) == SK_E_MALFORMED);
}

#define READ_FOR_GROUP "0000000100000002000000100000000300000008"

TEST(a_rule_names_only_a_group_that_there_is) {
  CHECK_OK(load(ROOT_ONLY("00000000", READ_FOR_GROUP "0000000000000000")));
  CHECK(load(ROOT_ONLY("00000000", READ_FOR_GROUP "0000000000000001")) == SK_E_MALFORMED);
}

static sk_error load_nested(int depth) {
  sk_buffer *table = test_buffer();
  CHECK_OK(sk_buffer_append(table, TABLE("iii", 1, 4 + 8 * depth, 8 * depth))); /* one group */
  while (depth-- > 0) {
    CHECK_OK(sk_buffer_append(table, TABLE("ii", SK_CONDITION_ALL, 8 * depth)));
  }
  CHECK_OK(sk_buffer_append(table, TABLE("siix", "", 0, 0, "")));
  return load(sk_buffer_from(table, 0));
}

static sk_error load_chain(int depth) {
  sk_buffer *table = test_buffer();
  CHECK_OK(sk_buffer_append(table, TABLE("ix", depth + 1, "")));
  for (int i = 0; i <= depth; i++) {
    CHECK_OK(sk_buffer_append(table, TABLE("siix", i > 0 ? "a" : "", i < depth, 0, "")));
  }
  return load(sk_buffer_from(table, 0));
}

TEST(conditions_and_patterns_go_only_as_deep_as_the_stack_allows) {
  CHECK(load_nested(40) == SK_OK && load_nested(41) == SK_E_MALFORMED);
  CHECK(load_chain(64) == SK_OK && load_chain(65) == SK_E_MALFORMED);
}

static int32_t verdict(sk_bytes table, const char *path, bool sequential, uint32_t rights) {
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  sk_node node;
  CHECK_OK(sk_policy_init(&policy, table, 0));
  CHECK_OK(sk_path_encrypt(&test_bundle()->keys, text(path), sequential, test_buffer(), &node));
  CHECK_OK(sk_client_bind(&client, &policy));
  return sk_policy_decide(&policy, &client, &node, text(path), (sk_demand){rights});
}

/* Allows all at /app/WILD. */
static sk_bytes under_app(const char *wild) {
  return TABLE("ixsiixsiixsiix", 3, "", "", 1, 0, "", "app", 0, 1, "", wild, 0, 0, ALLOW_ALL);
}

TEST(a_name_must_match_its_pattern_to_the_end) {
  CHECK(verdict(under_app("*.log"), "/app/a.log", false, SK_RIGHT_READ) == 1);
  CHECK(verdict(under_app("*.log"), "/app/a.lo", false, SK_RIGHT_READ) == SK_DENIED);
}

TEST(a_sequential_name_needs_a_pattern_that_ends_in_a_star) {
  CHECK(verdict(under_app("job-*"), "/app/job-", true, SK_RIGHT_CREATE) == 1);
  CHECK(verdict(under_app("*-"), "/app/job-", true, SK_RIGHT_CREATE) == SK_DENIED);
}

TEST(no_rule_allows_an_invalid_path_and_none_is_needed_to_see_a_built_in_node) {
  CHECK(verdict(under_app("*"), "/app/a/b", false, SK_RIGHT_READ) == 1);
  CHECK(verdict(under_app("*"), "/app/a/..", false, SK_RIGHT_READ) == SK_DENIED);
  CHECK(verdict(under_app("*"), "/zookeeper", false, SK_RIGHT_SEE) == SK_ALWAYS);
}

TEST(a_client_bound_to_a_table_of_another_size_is_denied) {
  SK_CLEANUP(sk_policy_free) sk_policy old = {0};
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  const sk_node root = {.siv = test_bundle()->keys.root, .place = SK_PLACE_ROOT};
  const sk_demand read = {SK_RIGHT_READ};
  CHECK_OK(sk_policy_init(&old, under_app("*"), 0));
  CHECK_OK(sk_policy_init(&policy, ROOT_ONLY("", ALLOW_ALL), 0));
  CHECK_OK(sk_client_bind(&client, &old));
  CHECK(sk_policy_decide(&policy, &client, &root, text("/"), read) == SK_DENIED);
  CHECK_OK(sk_client_bind(&client, &policy));
  CHECK(sk_policy_decide(&policy, &client, &root, text("/"), read) == 1);
}
