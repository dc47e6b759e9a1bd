#include "recent.h"

enum { SMALL_MAX = 4 << 10, LARGE_MAX = 8 << 20 };

static sk_recent_reply *slot_of(sk_recent *recent, const sk_pending *request, sk_bytes stored) {
  size_t index = request->node.siv.bytes[0] % SK_COUNT(recent->small);
  return stored.size <= SMALL_MAX ? &recent->small[index] : &recent->large;
}

/* A node's SIV and place stand for its whole path. */
static bool answers(const sk_recent_reply *reply, const sk_pending *request) {
  return reply->operation == request->operation && reply->node.place == request->node.place &&
         sk_equal(SK_ARRAY(reply->node.siv.bytes), SK_ARRAY(request->node.siv.bytes));
}

static void forget(sk_recent_reply *reply) {
  sk_buffer_free(&reply->bodies);
  *reply = (sk_recent_reply){0};
}

bool sk_recent_recall(sk_recent *recent, const sk_pending *request, sk_bytes stored,
                      sk_bytes *plain) {
  const sk_recent_reply *reply = slot_of(recent, request, stored);
  *plain = sk_buffer_from(&reply->bodies, 0);
  return stored.size > 0 && reply->stored_size == stored.size && answers(reply, request) &&
         sk_skip(plain, stored);
}

void sk_recent_note(sk_recent *recent, const sk_pending *request, sk_bytes stored, sk_bytes plain) {
  sk_content content = request->operation->reply.fields[0].content;
  bool small = stored.size <= SMALL_MAX;
  if (content != SK_CHILDREN && !(content == SK_DATA && small)) {
    return;
  }
  sk_recent_reply *reply = slot_of(recent, request, stored);
  bool wanted = small || (answers(reply, request) && stored.size + plain.size <= LARGE_MAX);
  sk_buffer_consume(&reply->bodies, reply->bodies.size);
  bool kept = wanted && sk_buffer_reserve(&reply->bodies, stored.size + plain.size) == SK_OK &&
              sk_buffer_append(&reply->bodies, stored) == SK_OK &&
              sk_buffer_append(&reply->bodies, plain) == SK_OK;
  *reply =
      (sk_recent_reply){request->operation, request->node, kept ? stored.size : 0, reply->bodies};
}

void sk_recent_rest(sk_recent *recent) { forget(&recent->large); }

void sk_recent_clear(sk_recent *recent) {
  for (size_t i = 0; i < SK_COUNT(recent->small); i++) {
    forget(&recent->small[i]);
  }
  forget(&recent->large);
}
