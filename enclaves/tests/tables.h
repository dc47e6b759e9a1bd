/* Tables of a policy or of marks, as the owner's compiler lays them out. */
#pragma once

#include "check.h"

/* It has no condition. A name of one star is any name, and a last name of two is all below. */
typedef struct {
  const char *pattern;
  uint32_t rights;
} test_rule;

/* A rule without a pattern ends the list. Each rule's line is its place in it, from 1. */
sk_bytes table_of(const test_rule *rules);

#define TABLE(...) table_of((const test_rule[]){__VA_ARGS__, {0}})
#define EMPTY_TABLE table_of((const test_rule[]){{0}})
#define NO_TABLE text("")

/* The owner adds this to marks that log anything. */
#define LOG_RECEIPTS {"/zookeeper/securekeeper/receipts/*", SK_MARK_LOG}
