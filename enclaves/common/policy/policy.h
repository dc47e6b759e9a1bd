/*
 * The owner's access policy, as the table that the owner's compiler makes: a tree of path patterns
 * whose nodes hold rules. Rules only allow. docs/policy.md has the language, and
 * docs/stored-format.md the table's layout.
 */
#pragma once

#include "base/fields.h"
#include "storage/path.h"

enum {
  SK_RIGHT_SEE = 1,
  SK_RIGHT_READ = 2,
  SK_RIGHT_CREATE = 4,
  SK_RIGHT_WRITE = 8,
  SK_RIGHT_DELETE = 16,
  SK_RIGHT_ADMIN = 32,
};

/* The lines `keep` and `log` make a second table, in which these take the place of rights. */
enum { SK_MARK_KEEP = 64, SK_MARK_LOG = 128 };

enum {
  SK_RULE_AND_BELOW = 256, /* among a rule's rights: its pattern ends in the two stars */
  SK_RULE_DEPTH_MAX = 64,  /* the most names in a rule's path */
};

/* The tags of conditions, besides those of facts. A list of conditions is a list of fields. */
typedef enum {
  SK_CONDITION_ALL = 1,
  SK_CONDITION_ANY = 2,
  SK_CONDITION_GROUP = 3,
  SK_CONDITION_SIZE_AT_MOST = 4,
  SK_CONDITION_SIZE_AT_LEAST = 5,
  SK_CONDITION_CHECKS_VERSION = 6,
  SK_CONDITION_EPHEMERAL = 7,
  SK_CONDITION_AFTER = 8,
} sk_condition;

/* What a certificate says of a client. A fact is a field with one of these tags. */
typedef enum {
  SK_FACT_CN = 101,
  SK_FACT_OU = 102,
  SK_FACT_SUBJECT = 103,
  SK_FACT_ISSUER = 104,
  SK_FACT_NAME = 105, /* an alternative name in text: DNS, e-mail or URI */
  SK_FACT_ADDRESS = 106,
  SK_FACT_KEY = 107,
  SK_FACT_WRITER = 108, /* for notes: the key's hash, and the subject in DER */
} sk_fact;

typedef struct {
  sk_bytes groups;
  struct sk_pattern *patterns; /* NULL if there is no policy, and ACLs alone decide */
  size_t pattern_count;
  uint64_t time; /* the owner's, never the host's */
} sk_policy;

/* Borrows `table`, and checks all of it. The caller frees `policy` in any case. */
SK_RESULT sk_policy_init(sk_policy *policy, sk_bytes table, uint64_t time);
void sk_policy_free(sk_policy *policy);

/* One client under one policy; all zeros is a client of whom nothing is known. */
typedef struct {
  sk_buffer facts;
  sk_buffer in_group; /* a flag for each group */
  sk_buffer reaches;  /* a flag for each pattern: whether the client has a right at or below it */
} sk_client;

/* Works out what follows from the facts alone. Call it again for each new policy. */
SK_RESULT sk_client_bind(sk_client *client, const sk_policy *policy);
void sk_client_free(sk_client *client);

/* Binds `client`, and appends a table with only the rules that can apply to it. That table decides
 * as `policy` does for this client, and allows no other client more. */
SK_RESULT sk_policy_narrow(const sk_policy *policy, sk_client *client, sk_buffer *table);

/* What a request asks for, beyond its path. */
typedef struct {
  uint32_t rights; /* any one of them will do */
  uint32_t size;   /* of its payload */
  bool blind;      /* it has a version field, and that is -1 */
  bool ephemeral;
} sk_demand;

/* Why a demand is allowed: the line of a rule, or one of these. */
enum { SK_DENIED = 0, SK_ALWAYS = -1, SK_AS_ANCESTOR = -2 };

/* `node` is what the plaintext `path` leads to. If it is pending, `path` is a prefix, and the
 * demand must hold whatever number follows. */
int32_t sk_policy_decide(const sk_policy *policy, const sk_client *client, const sk_node *node,
                         sk_bytes path, sk_demand demand);
