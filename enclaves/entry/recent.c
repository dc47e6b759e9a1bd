#include "recent.h"

enum { SMALL_MAX = 4 << 10, LARGE_MAX = 8 << 20 };

static sk_recent_reply *slot_of(sk_recent *recent, const sk_pending *request, sk_bytes stored) {
  size_t index = request->node.siv.bytes[0] % SK_COUNT(recent->small);
  return stored.size <= SMALL_MAX ? &recent->small[index] : &recent->large;
}

/* A node's SIV and place stand for its whole path. */
static bool resembles(const sk_recent_reply *reply, const sk_pending *request, sk_bytes stored) {
  return reply->operation == request->operation && reply->stored_size == stored.size &&
         reply->node.place == request->node.place &&
         sk_equal(SK_ARRAY(reply->node.siv.bytes), SK_ARRAY(request->node.siv.bytes));
}

static void forget(sk_recent_reply *reply) {
  sk_buffer_free(&reply->bodies);
  *reply = (sk_recent_reply){0};
}

bool sk_recent_recall(sk_recent *recent, sk_pending *request, sk_bytes stored, sk_bytes *plain) {
  sk_recent_reply *reply = slot_of(recent, request, stored);
  *plain = sk_buffer_from(&reply->bodies, 0);
  bool known = resembles(reply, request, stored) && sk_skip(plain, stored);
  if (!known && reply == &recent->large) { /* decrypting may need the memory */
    sk_buffer_free(&reply->bodies);
  }
  request->facts = known ? reply->facts : request->facts;
  return known;
}

void sk_recent_note(sk_recent *recent, const sk_pending *request, sk_bytes stored, sk_bytes plain) {
  sk_content content = request->operation->reply.fields[0].content;
  bool small = stored.size <= SMALL_MAX;
  if (content != SK_CHILDREN && !(content == SK_DATA && small)) {
    return;
  }
  sk_recent_reply *reply = slot_of(recent, request, stored);
  size_t size = stored.size + plain.size;
  bool wanted =
      small || (recent->takes_large && size <= LARGE_MAX && resembles(reply, request, stored));
  uint8_t *room;
  *reply = (sk_recent_reply){request->operation, request->node, stored.size, request->facts,
                             reply->bodies};
  sk_buffer_consume(&reply->bodies, reply->bodies.size);
  if (wanted && sk_buffer_extend(&reply->bodies, size, &room) == SK_OK) {
    sk_copy(room, stored);
    sk_copy(room + stored.size, plain);
  }
}

void sk_recent_rest(sk_recent *recent) { forget(&recent->large); }

void sk_recent_clear(sk_recent *recent) {
  for (size_t i = 0; i < SK_COUNT(recent->small); i++) {
    forget(&recent->small[i]);
  }
  forget(&recent->large);
}
