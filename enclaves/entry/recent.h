/*
 * A client's last few values and listings, both as the host sent them and as the client got
 * them. Clients read the same nodes over and over. The host still sends each reply whole, and only
 * one that is the same to the last byte is spared its decryption.
 */
#pragma once

#include "pending.h"

typedef struct {
  const sk_operation *operation;
  sk_node node;
  size_t stored_size;
  sk_facts facts;
  sk_buffer bodies; /* the stored one, then the client's; or neither */
} sk_recent_reply;

/* All zeros is empty. It holds for one bundle, and its session then clears it. */
typedef struct {
  sk_recent_reply small[4];
  sk_recent_reply large; /* a listing, once it has come twice in a row with the same size */
  bool takes_large;      /* it is set for one client, so that an enclave holds at most one */
} sk_recent;

/* `plain` is valid until `recent` next changes. The request gets the facts of that reply. */
bool sk_recent_recall(sk_recent *recent, sk_pending *request, sk_bytes stored, sk_bytes *plain);
/* Without the memory for it, it keeps nothing. */
void sk_recent_note(sk_recent *recent, const sk_pending *request, sk_bytes stored, sk_bytes plain);
/* Frees the large listing, so that an idle client takes little memory. */
void sk_recent_rest(sk_recent *recent);
void sk_recent_clear(sk_recent *recent);
