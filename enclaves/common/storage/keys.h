/* The storage keys of one tenant, ready for use. */
#pragma once

#include "memo.h"

typedef enum { SK_KEY_READ = 1, SK_KEY_WRITE = 2, SK_KEY_RETIRED = 3 } sk_key_state;

typedef struct {
  uint32_t id;
  sk_key_state state;
  uint8_t secret[SK_KEY_SIZE]; /* zeros for a retired key */
} sk_payload_key;

typedef struct {
  sk_siv names;
  sk_block root;            /* the SIV of the root */
  sk_cmac sequence;         /* derives the nonces of sequential nodes */
  sk_payload_key *payloads; /* in the order of their ids */
  size_t payload_count;
  const sk_payload_key *writing;
  /* There may be thousands of payload keys, so only the one that was used last is expanded. */
  const sk_payload_key *expanded;
  sk_xaes cipher;
  /* A deployment is verified if it has witnesses, and only then has these two keys. */
  uint32_t witnesses;
  sk_cmac history, witness;
  sk_memo *memo; /* of whoever is being served, or NULL */
} sk_keys;
