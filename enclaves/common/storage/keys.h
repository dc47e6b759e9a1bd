/* The storage keys of one tenant, ready for use. */
#pragma once

#include "memo.h"

typedef enum { SK_KEY_READ = 1, SK_KEY_WRITE = 2, SK_KEY_RETIRED = 3 } sk_key_state;

typedef struct {
  uint32_t id;
  sk_key_state state;
  sk_xaes cipher; /* not set for a retired key */
} sk_payload_key;

typedef struct {
  sk_siv names;
  sk_block root;    /* the SIV of the root */
  sk_cmac sequence; /* derives the nonces of sequential nodes */
  sk_payload_key *payloads;
  size_t payload_count;
  const sk_payload_key *writing;
  sk_memo *memo; /* of whoever is being served, or NULL */
} sk_keys;
