#include "pending.h"

#include <stdlib.h>

/* Far above ZooKeeper's own limit of 1,000, plus what one read can bring, plus the largest multi.
 */
enum { PENDING_MAX = 1 << 18 };

sk_error sk_pending_new(sk_queue *queue, sk_pending **pending) {
  SK_ENSURE(queue->count < PENDING_MAX, SK_E_TOO_MANY_REQUESTS);
  *pending = calloc(1, sizeof **pending);
  SK_ENSURE(*pending, SK_E_MEMORY);
  queue->count++;
  return SK_OK;
}

void sk_pending_free(sk_queue *queue, sk_pending **list) { /* NOLINT(misc-no-recursion): 2 deep */
  while (*list) {
    sk_pending *freed = *list;
    *list = freed->next;
    sk_pending_free(queue, &freed->parts);
    sk_buffer_free(&freed->path);
    sk_wipe(&freed->deed, sizeof freed->deed);
    free(freed);
    queue->count--;
  }
}

void sk_queue_add(sk_queue *queue, sk_pending *pending) {
  *(queue->last ? &queue->last->next : &queue->first) = pending;
  queue->last = pending;
}

sk_pending *sk_queue_take(sk_queue *queue, int32_t xid) {
  sk_pending *before = NULL;
  sk_pending *found = queue->first;
  for (; found && found->xid != xid; found = found->next) {
    before = found;
  }
  if (found) {
    *(before ? &before->next : &queue->first) = found->next;
    queue->last = found->next ? queue->last : before;
    found->next = NULL;
  }
  return found;
}
