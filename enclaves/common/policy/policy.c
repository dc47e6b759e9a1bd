#include "policy.h"

#include <stdlib.h>
#include <string.h>

enum { NESTING_MAX = 40, SMALLEST_PATTERN = 16 };

/* One name of a pattern. Its children are next to each other: literal ones in order, then others.
 */
typedef struct sk_pattern {
  sk_bytes name;
  sk_bytes rules; /* each is line 4 | rights 4 | length 4 | conditions that must all hold */
  uint32_t first_child;
  uint32_t literal_count;
  uint32_t wild_count;
  uint32_t depth;
} pattern;

typedef struct {
  const sk_policy *policy;
  const sk_client *client;
  const sk_demand *demand; /* NULL asks whether any request could meet the conditions */
  bool pending;
} question;

/* NOLINTBEGIN(misc-no-recursion): NESTING_MAX and SK_RULE_DEPTH_MAX bound it */
static SK_RESULT evaluate(const question *asked, sk_bytes list, bool all, int depth, bool *holds);

static SK_RESULT evaluate_one(const question *asked, uint32_t tag, sk_bytes value, int depth,
                              bool *holds) {
  const sk_demand *demand = asked->demand;
  uint64_t number;
  if (tag == SK_CONDITION_ALL || tag == SK_CONDITION_ANY) {
    return evaluate(asked, value, tag == SK_CONDITION_ALL, depth + 1, holds);
  }
  if (tag >= SK_FACT_CN && tag <= SK_FACT_KEY) {
    *holds = sk_field_has(sk_buffer_from(&asked->client->facts, 0), tag, value);
    return SK_OK;
  }
  SK_TRY(sk_take_u64(&value, &number));
  switch (tag) {
    case SK_CONDITION_GROUP: /* only those defined before it */
      SK_ENSURE(number < asked->client->in_group.size, SK_E_MALFORMED);
      *holds = asked->client->in_group.data[number];
      return SK_OK;
    case SK_CONDITION_SIZE_AT_MOST:
    case SK_CONDITION_SIZE_AT_LEAST:
      *holds = !demand ||
               (tag == SK_CONDITION_SIZE_AT_MOST ? demand->size <= number : demand->size >= number);
      return SK_OK;
    case SK_CONDITION_CHECKS_VERSION:
    case SK_CONDITION_EPHEMERAL:
      *holds = !demand || (tag == SK_CONDITION_EPHEMERAL ? demand->ephemeral : !demand->blind);
      return SK_OK;
    case SK_CONDITION_AFTER:
      *holds = asked->policy->time >= number;
      return SK_OK;
    default:
      return SK_E_BUNDLE_FORMAT;
  }
}

/* It looks at every condition, so that binding a client also checks the whole table. */
static SK_RESULT evaluate(const question *asked, sk_bytes list, bool all, int depth, bool *holds) {
  SK_ENSURE(depth <= NESTING_MAX, SK_E_MALFORMED);
  *holds = all;
  while (list.size > 0) {
    uint32_t tag;
    sk_bytes value;
    bool one;
    SK_TRY(sk_take_field(&list, &tag, &value));
    SK_TRY(evaluate_one(asked, tag, value, depth, &one));
    *holds = all ? *holds && one : *holds || one;
  }
  return SK_OK;
}

/* The line of the first of `rules` that has one of `rights`, and `reach` too, and that holds. */
static SK_RESULT find_rule(const question *asked, sk_bytes rules, uint32_t rights, uint32_t reach,
                           int32_t *line) {
  *line = SK_DENIED;
  while (rules.size > 0 && (*line == SK_DENIED || !asked->demand)) {
    uint32_t number;
    uint32_t granted;
    sk_bytes conditions;
    bool holds = false;
    SK_TRY(sk_take_u32(&rules, &number));
    SK_TRY(sk_take_field(&rules, &granted, &conditions));
    SK_ENSURE(number > 0 && number <= INT32_MAX, SK_E_MALFORMED);
    if ((granted | SK_RIGHT_SEE) & rights && (granted & reach) == reach) {
      SK_TRY(evaluate(asked, conditions, true, 0, &holds));
    }
    *line = holds && *line == SK_DENIED ? (int32_t)number : *line;
  }
  return SK_OK;
}

/* `wild` has a star for any run of bytes. */
static bool matches(sk_bytes wild, sk_bytes name) {
  size_t w = 0;
  size_t after_star = 0;
  for (size_t n = 0, retry = 0; n < name.size;) {
    if (w < wild.size && wild.data[w] == '*') {
      after_star = ++w;
      retry = n;
    } else if (w < wild.size && wild.data[w] == name.data[n]) {
      w++;
      n++;
    } else if (after_star > 0) {
      w = after_star;
      n = ++retry;
    } else {
      return false;
    }
  }
  while (w < wild.size && wild.data[w] == '*') {
    w++;
  }
  return w == wild.size;
}

/* Literal names are in order of length, then of bytes. */
static const pattern *find_literal(const pattern *children, size_t count, sk_bytes name) {
  while (count > 0) {
    const pattern *middle = &children[count / 2];
    int order = middle->name.size != name.size ? (middle->name.size < name.size ? -1 : 1)
                                               : memcmp(middle->name.data, name.data, name.size);
    if (order == 0) {
      return middle;
    }
    children = order < 0 ? middle + 1 : children;
    count = order < 0 ? (count - 1) / 2 : count / 2;
  }
  return NULL;
}

/* `rest` is the path below `at`, without its first slash. */
static int32_t search(const question *asked, uint32_t rights, const pattern *at, sk_bytes rest,
                      bool arrived) {
  int32_t verdict;
  if (!asked->client->reaches.data[at - asked->policy->patterns] ||
      find_rule(asked, at->rules, rights, arrived ? 0 : SK_RULE_AND_BELOW, &verdict) != SK_OK) {
    return SK_DENIED;
  }
  if (verdict != SK_DENIED || arrived) {
    return verdict == SK_DENIED && rights == SK_RIGHT_SEE ? SK_AS_ANCESTOR : verdict;
  }
  sk_bytes name;
  bool last = !sk_take_until(&rest, '/', &name);
  bool numbered = last && asked->pending; /* then only a final star covers every number */
  const pattern *children = &asked->policy->patterns[at->first_child];
  const pattern *literal = numbered ? NULL : find_literal(children, at->literal_count, name);
  verdict = literal ? search(asked, rights, literal, rest, last) : SK_DENIED;
  for (uint32_t i = 0; i < at->wild_count && verdict <= 0; i++) {
    const pattern *wild = &children[at->literal_count + i];
    if (matches(wild->name, name) && (!numbered || wild->name.data[wild->name.size - 1] == '*')) {
      int32_t found = search(asked, rights, wild, rest, last);
      verdict = found == SK_DENIED ? verdict : found;
    }
  }
  return verdict;
}
/* NOLINTEND(misc-no-recursion) */

/* The real path of a quota's mirror, or of one of its values. */
static sk_bytes mirrored_path(const sk_node *node, sk_bytes path) {
  sk_skip(&path, SK_LITERAL("/zookeeper/quota"));
  for (bool cut = node->place != SK_PLACE_QUOTA_VALUE; !cut && path.size > 0; path.size--) {
    cut = path.data[path.size - 1] == '/';
  }
  return path;
}

int32_t sk_policy_decide(const sk_policy *policy, const sk_client *client, const sk_node *node,
                         sk_bytes path, sk_demand demand) {
  if (node->place == SK_PLACE_RESERVED || !policy->patterns) {
    return node->place == SK_PLACE_RESERVED ? SK_DENIED : SK_ALWAYS;
  }
  if (node->invalid || client->reaches.size != policy->pattern_count) {
    return SK_DENIED;
  }
  const question asked = {policy, client, demand.rights == SK_RIGHT_SEE ? NULL : &demand,
                          node->pending};
  if (node->place == SK_PLACE_QUOTA || node->place == SK_PLACE_MIRROR ||
      node->place == SK_PLACE_QUOTA_VALUE) {
    path = mirrored_path(node, path);
    demand.rights = SK_RIGHT_ADMIN;
  } else if (node->place == SK_PLACE_CONFIG
                 ? demand.rights & (SK_RIGHT_SEE | SK_RIGHT_READ)
                 : sk_path_is_built_in(node) && demand.rights == SK_RIGHT_SEE) {
    return SK_ALWAYS; /* clients need /zookeeper/config, and so see the way to it */
  }
  sk_skip(&path, SK_LITERAL("/"));
  return search(&asked, demand.rights, policy->patterns, path, path.size == 0 && !node->pending);
}

sk_error sk_client_bind(sk_client *client, const sk_policy *policy) {
  const question asked = {policy, client, NULL, false};
  uint8_t *flag;
  sk_buffer_free(&client->in_group);
  sk_buffer_free(&client->reaches);
  for (sk_bytes groups = policy->groups, conditions; groups.size > 0;) {
    bool member;
    SK_TRY(sk_take_sized(&groups, &conditions));
    SK_TRY(evaluate(&asked, conditions, true, 0, &member));
    SK_TRY(sk_buffer_extend(&client->in_group, 1, &flag));
    *flag = member;
  }
  if (!policy->patterns) {
    return SK_OK;
  }
  SK_TRY(sk_buffer_extend(&client->reaches, policy->pattern_count, &flag));
  for (size_t i = policy->pattern_count; i-- > 0;) { /* children come after their parent */
    const pattern *at = &policy->patterns[i];
    int32_t line;
    SK_TRY(find_rule(&asked, at->rules, SK_RIGHT_SEE, 0, &line));
    flag[i] =
        line != SK_DENIED || memchr(flag + at->first_child, 1, at->literal_count + at->wild_count);
  }
  return SK_OK;
}

void sk_client_free(sk_client *client) {
  sk_buffer_free(&client->facts);
  sk_buffer_free(&client->in_group);
  sk_buffer_free(&client->reaches);
}

/* Patterns come level by level, so each one's children are the next that have no parent yet. */
static SK_RESULT load_patterns(sk_policy *policy, sk_bytes table) {
  uint64_t placed = 1;
  for (size_t i = 0; i < policy->pattern_count; i++) {
    pattern *at = &policy->patterns[i];
    SK_TRY(sk_take_sized(&table, &at->name));
    SK_TRY(sk_take_u32(&table, &at->literal_count));
    SK_TRY(sk_take_field(&table, &at->wild_count, &at->rules));
    uint64_t end = placed + at->literal_count + at->wild_count;
    SK_ENSURE(i < placed && end <= policy->pattern_count && at->depth <= SK_RULE_DEPTH_MAX &&
                  (i == 0 || at->name.size > 0),
              SK_E_MALFORMED);
    for (at->first_child = (uint32_t)placed; placed < end; placed++) {
      policy->patterns[placed].depth = at->depth + 1;
    }
  }
  return table.size == 0 ? SK_OK : SK_E_MALFORMED;
}

sk_error sk_policy_init(sk_policy *policy, sk_bytes table, uint64_t time) {
  SK_CLEANUP(sk_client_free) sk_client nobody = {0};
  uint32_t count;
  *policy = (sk_policy){.time = time};
  SK_TRY(sk_take_field(&table, &count, &policy->groups));
  SK_ENSURE(count > 0 && count <= table.size / SMALLEST_PATTERN, SK_E_MALFORMED);
  policy->patterns = calloc(count, sizeof *policy->patterns);
  SK_ENSURE(policy->patterns, SK_E_MEMORY);
  policy->pattern_count = count;
  SK_TRY(load_patterns(policy, table));
  return sk_client_bind(&nobody, policy);
}

static uint32_t count_flags(const uint8_t *flags, size_t count) {
  uint32_t set = 0;
  for (size_t i = 0; i < count; i++) {
    set += flags[i];
  }
  return set;
}

static SK_RESULT narrow_pattern(const question *asked, const pattern *at, sk_buffer *table) {
  SK_LOCAL_BUFFER(kept);
  const uint8_t *children = asked->client->reaches.data + at->first_child;
  for (sk_bytes rest = at->rules, conditions; rest.size > 0;) {
    sk_bytes rule = rest;
    uint32_t number;
    int32_t line;
    SK_TRY(sk_take_u32(&rest, &number));
    SK_TRY(sk_take_field(&rest, &number, &conditions));
    rule.size -= rest.size;
    SK_TRY(find_rule(asked, rule, SK_RIGHT_SEE, 0, &line));
    SK_TRY(line == SK_DENIED ? SK_OK : sk_buffer_append(&kept, rule));
  }
  SK_TRY(sk_buffer_append_sized(table, at->name));
  SK_TRY(sk_buffer_append_u32(table, count_flags(children, at->literal_count)));
  SK_TRY(sk_buffer_append_u32(table, count_flags(children + at->literal_count, at->wild_count)));
  return sk_buffer_append_sized(table, sk_buffer_from(&kept, 0));
}

sk_error sk_policy_narrow(const sk_policy *policy, sk_client *client, sk_buffer *table) {
  const uint8_t nobody[8] = {[3] = SK_CONDITION_ANY}; /* any of no conditions */
  const question asked = {policy, client, NULL, false};
  SK_LOCAL_BUFFER(groups);
  if (!policy->patterns) {
    return SK_OK;
  }
  SK_TRY(sk_client_bind(client, policy));
  const uint8_t *member = client->in_group.data;
  for (sk_bytes rest = policy->groups, conditions; rest.size > 0;) {
    SK_TRY(sk_take_sized(&rest, &conditions));
    SK_TRY(sk_buffer_append_sized(&groups, *member++ ? conditions : SK_ARRAY(nobody)));
  }
  /* The root stays, even if the client has no right at all. */
  const uint8_t *reaches = client->reaches.data;
  SK_TRY(sk_buffer_append_u32(table, 1 + count_flags(reaches + 1, policy->pattern_count - 1)));
  SK_TRY(sk_buffer_append_sized(table, sk_buffer_from(&groups, 0)));
  for (size_t i = 0; i < policy->pattern_count; i++) {
    SK_TRY(i == 0 || reaches[i] ? narrow_pattern(&asked, &policy->patterns[i], table) : SK_OK);
  }
  return SK_OK;
}

void sk_policy_free(sk_policy *policy) {
  free(policy->patterns);
  *policy = (sk_policy){0};
}
