#include "recent.h"

enum { BODIES_MAX = 8 << 10 };

static sk_recent_reply *slot_of(sk_recent *recent, const sk_pending *request) {
  return &recent->replies[request->node.siv.bytes[0] % SK_COUNT(recent->replies)];
}

/* A node's SIV and place stand for its whole path. */
bool sk_recent_recall(sk_recent *recent, const sk_pending *request, sk_bytes stored,
                      sk_bytes *plain) {
  const sk_recent_reply *reply = slot_of(recent, request);
  *plain = sk_buffer_from(&reply->bodies, 0);
  return reply->operation == request->operation && reply->node.place == request->node.place &&
         sk_equal(SK_ARRAY(reply->node.siv.bytes), SK_ARRAY(request->node.siv.bytes)) &&
         reply->stored_size == stored.size && sk_skip(plain, stored);
}

sk_error sk_recent_note(sk_recent *recent, const sk_pending *request, sk_bytes stored,
                        sk_bytes plain) {
  sk_content content = request->operation->reply.fields[0].content;
  if ((content != SK_DATA && content != SK_CHILDREN) || stored.size + plain.size > BODIES_MAX) {
    return SK_OK;
  }
  sk_recent_reply *reply = slot_of(recent, request);
  reply->operation = NULL;
  sk_buffer_truncate(&reply->bodies, 0);
  SK_TRY(sk_buffer_append(&reply->bodies, stored));
  SK_TRY(sk_buffer_append(&reply->bodies, plain));
  *reply = (sk_recent_reply){request->operation, request->node, stored.size, reply->bodies};
  return SK_OK;
}

void sk_recent_clear(sk_recent *recent) {
  for (size_t i = 0; i < SK_COUNT(recent->replies); i++) {
    sk_buffer_free(&recent->replies[i].bodies);
  }
  sk_wipe(recent, sizeof *recent);
}
