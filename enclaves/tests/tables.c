#include "tables.h"

enum { PATTERNS_MAX = 32 };

typedef struct {
  size_t parent;
  sk_bytes name;
  sk_buffer *rules;
  bool listed;
} pattern;

/* The root comes first. */
typedef struct {
  pattern all[PATTERNS_MAX];
  size_t count;
} tree;

static bool is_wild(const pattern *one) { return sk_equal(one->name, text("*")); }

static bool comes_before(const pattern *one, const pattern *other) {
  if (is_wild(one) != is_wild(other)) {
    return is_wild(other);
  }
  return one->name.size != other->name.size
             ? one->name.size < other->name.size
             : memcmp(one->name.data, other->name.data, one->name.size) < 0;
}

static size_t child_of(tree *patterns, size_t parent, sk_bytes name) {
  for (size_t i = 1; i < patterns->count; i++) {
    if (patterns->all[i].parent == parent && sk_equal(patterns->all[i].name, name)) {
      return i;
    }
  }
  CHECK(patterns->count < PATTERNS_MAX);
  patterns->all[patterns->count] = (pattern){parent, name, test_buffer()};
  return patterns->count++;
}

static void add_rule(tree *patterns, test_rule rule, uint32_t line) {
  size_t at = 0;
  for (sk_bytes rest = text(rule.pattern + 1), name; rest.size > 0;) {
    sk_take_until(&rest, '/', &name);
    if (sk_equal(name, text("**"))) {
      rule.rights |= SK_RULE_AND_BELOW;
    } else {
      at = child_of(patterns, at, name);
    }
  }
  CHECK_OK(sk_buffer_append_u32(patterns->all[at].rules, line));
  CHECK_OK(sk_buffer_append_field(patterns->all[at].rules, rule.rights, text("")));
}

/* The first child that the table does not have yet, or 0. */
static size_t next_child(const tree *patterns, size_t parent) {
  size_t first = 0;
  for (size_t i = 1; i < patterns->count; i++) {
    const pattern *one = &patterns->all[i];
    if (one->parent == parent && !one->listed &&
        (!first || comes_before(one, &patterns->all[first]))) {
      first = i;
    }
  }
  return first;
}

sk_bytes table_of(const test_rule *rules) {
  tree patterns = {{{0, text(""), test_buffer()}}, 1};
  for (uint32_t i = 0; rules[i].pattern; i++) {
    add_rule(&patterns, rules[i], i + 1);
  }
  sk_buffer *table = test_buffer();
  size_t order[PATTERNS_MAX] = {0};
  CHECK_OK(sk_buffer_append_field(table, (uint32_t)patterns.count, text("")));
  for (size_t i = 0, queued = 1; i < queued; i++) {
    uint32_t children[2] = {0}; /* literal and wild */
    for (size_t child; (child = next_child(&patterns, order[i])) != 0; order[queued++] = child) {
      patterns.all[child].listed = true;
      children[is_wild(&patterns.all[child])]++;
    }
    const pattern *at = &patterns.all[order[i]];
    CHECK_OK(sk_buffer_append_sized(table, at->name));
    CHECK_OK(sk_buffer_append_u32(table, children[0]));
    CHECK_OK(sk_buffer_append_field(table, children[1], sk_buffer_from(at->rules, 0)));
  }
  return sk_buffer_from(table, 0);
}
