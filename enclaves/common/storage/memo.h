/*
 * The last few names that were translated, and what they became. Clients name the same paths over
 * and over. In the entry enclave each client has its own, and so cannot time what another named.
 */
#pragma once

#include "crypto/crypto.h"

/* All that a translation depends on, apart from the key. */
typedef struct {
  uint8_t kind;
  sk_block parent;
  sk_bytes text;
} sk_question;

typedef struct {
  uint8_t kind;
  uint8_t text_size;
  uint8_t result_size; /* 0 in an unused entry */
  sk_block parent;
  sk_block siv;
  uint8_t text_and_result[170]; /* enough for a name of 63 bytes and its stored form */
} sk_memo_entry;

/* All zeros is an empty memo. It serves one name key, and its owner then wipes it. */
typedef struct {
  struct {
    uint8_t older;
    sk_memo_entry entries[2];
  } sets[32];
} sk_memo;

/* Both accept NULL for no memo. `salt` is secret, so an entry's address says nothing of its name.
 * `result` is valid until the memo next changes. */
bool sk_memo_recall(sk_memo *memo, const sk_block *salt, const sk_question *question, sk_block *siv,
                    sk_bytes *result);
void sk_memo_note(sk_memo *memo, const sk_block *salt, const sk_question *question,
                  const sk_block *siv, sk_bytes result);
