/* The requests that wait for a reply. A reply is only ever read as the answer to one of them. */
#pragma once

#include "history/history.h"
#include "operations.h"
#include "policy/policy.h"

typedef struct sk_pending {
  struct sk_pending *next;  /* in the queue, or among the parts of a multi */
  struct sk_pending *parts; /* of a multi */
  int32_t xid;              /* that the reply will carry */
  int32_t client_xid;
  uint64_t serial;               /* of the bundle that permitted it */
  int32_t refusal;               /* if not 0, the ZooKeeper error that the enclave answers with */
  const sk_operation *operation; /* NULL if only an error can answer it */
  const sk_operation *answer;    /* of a part of a multi: the type that its reply must have */
  sk_node node;
  sk_demand demand;
  sk_buffer path; /* or prefix, in plaintext */
  /* In a verified deployment: */
  sk_step step;
  sk_facts facts; /* that its reply has shown so far */
  sk_block claim; /* the chain that the voucher's MAC must continue */
  uint64_t turn;  /* its place among the replies that need a voucher, from 1; or 0 */
  sk_deed deed;
  bool records; /* it is a write of the enclave's own, which logs the client's request */
  bool guards;  /* and that request was allowed, and comes next */
  bool logged;  /* it comes next after such a write */
} sk_pending;

typedef struct {
  sk_pending *first;
  sk_pending *last;
  size_t count; /* with the parts of multis, and requests not yet added */
} sk_queue;

SK_RESULT sk_pending_new(sk_queue *queue, sk_pending **pending);
/* Frees `*list` and all that follows it. */
void sk_pending_free(sk_queue *queue, sk_pending **list);

void sk_queue_add(sk_queue *queue, sk_pending *pending);
/* Takes out the oldest request with `xid`, or returns NULL. It is not always the first: ZooKeeper
 * lets some replies overtake, and never answers some requests. */
sk_pending *sk_queue_take(sk_queue *queue, int32_t xid);
