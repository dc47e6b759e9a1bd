#include "message.h"

#include <string.h>

sk_error sk_message_record(sk_message *message, const sk_shape *shape, sk_translator *translate,
                           sk_pending *request) {
  void *record;
  if (!shape->read) {
    return SK_OK;
  }
  SK_TRY(sk_arena_allocate(message->arena, shape->size, &record));
  SK_TRY(shape->read(&message->in, record));
  for (size_t i = 0; translate && shape->fields[i].content != SK_NOTHING; i++) {
    void *field = (uint8_t *)record + shape->fields[i].offset;
    SK_TRY(translate(message, request, shape->fields[i].content, field));
  }
  return shape->write(&message->out, record);
}

sk_error sk_message_connect(sk_message *message, const sk_shape *shape, sk_translator *open) {
  message->in.last_bool_optional = true;
  return sk_message_record(message, shape, message->keys->witnesses ? open : NULL, NULL);
}

uint64_t sk_password_birth(sk_bytes password) {
  uint64_t halves[2] = {0};
  if (password.size == sizeof halves) {
    memcpy(halves, password.data, sizeof halves);
  }
  return halves[1];
}

bool sk_message_sees(const sk_message *message, const sk_node *node, sk_bytes path) {
  return sk_policy_decide(&message->bundle->policy, &message->session->client, node, path,
                          (sk_demand){.rights = SK_RIGHT_SEE}) != SK_DENIED;
}

sk_error sk_message_permit(const sk_message *message, const sk_pending *request) {
  bool allowed =
      request->demand.rights == 0 ||
      sk_policy_decide(&message->bundle->policy, &message->session->client, &request->node,
                       sk_buffer_from(&request->path, 0), request->demand) != SK_DENIED;
  return allowed ? SK_OK : SK_E_DENIED;
}

bool sk_message_marked(const sk_message *message, const sk_pending *request, uint32_t mark) {
  sk_node node = request->node; /* a receipt can be logged too */
  node.place = node.place == SK_PLACE_RESERVED ? SK_PLACE_ORDINARY : node.place;
  return request->operation->rights &&
         sk_policy_decide(&message->bundle->marks, &message->bundle->anyone, &node,
                          sk_buffer_from(&request->path, 0), (sk_demand){.rights = mark}) > 0;
}

sk_error sk_message_permit_again(const sk_message *message, const sk_pending *request,
                                 sk_content content) {
  if (request->serial == message->bundle->serial) {
    return SK_OK;
  }
  SK_TRY(content == SK_DATA || content == SK_ACLS ? sk_message_permit(message, request) : SK_OK);
  bool unlogged = request->operation->traits & SK_READS && !request->logged;
  return unlogged && sk_message_marked(message, request, SK_MARK_LOG) ? SK_E_UNLOGGED : SK_OK;
}

sk_buffer *sk_message_scratch(sk_message *message) {
  sk_buffer_truncate(message->scratch, 0);
  return message->scratch;
}

sk_buffer *sk_message_payload(sk_message *message) {
  sk_buffer_truncate(message->payload, 0);
  return message->payload;
}

sk_error sk_message_replace(sk_message *message, sk_bytes *string, sk_bytes value) {
  void *copy;
  if (string->data) {
    SK_TRY(sk_arena_allocate(message->arena, value.size, &copy));
    sk_copy(copy, value);
    *string = (sk_bytes){copy, value.size};
  }
  return SK_OK;
}

sk_error sk_message_notice(sk_message *message, sk_error error) {
  const uint8_t code[] = {(uint8_t)error};
  return sk_buffer_append(&message->session->notices, SK_ARRAY(code));
}
