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

uint64_t sk_password_birth(struct buffer password) {
  uint64_t halves[2] = {0};
  if (password.len == sizeof halves) {
    memcpy(halves, password.buff, sizeof halves);
  }
  return halves[1];
}

sk_error sk_message_permit(const sk_message *message, const sk_node *node, sk_bytes path,
                           sk_demand demand) {
  const sk_policy *policy = &message->bundle->policy;
  return sk_policy_decide(policy, &message->session->client, node, path, demand) == SK_DENIED
             ? SK_E_DENIED
             : SK_OK;
}

sk_error sk_message_permit_request(const sk_message *message, const sk_pending *request) {
  return request->demand.rights == 0
             ? SK_OK
             : sk_message_permit(message, &request->node, sk_buffer_from(&request->path, 0),
                                 request->demand);
}

sk_buffer *sk_message_scratch(sk_message *message) {
  sk_buffer_truncate(message->scratch, 0);
  return message->scratch;
}

sk_buffer *sk_message_payload(sk_message *message) {
  sk_buffer_truncate(message->payload, 0);
  return message->payload;
}

sk_error sk_message_replace(sk_message *message, char **string) {
  sk_bytes value = message->scratch->data ? sk_buffer_from(message->scratch, 0) : SK_LITERAL("");
  return *string ? sk_string_new(message->arena, value, string) : SK_OK;
}

sk_error sk_message_notice(sk_message *message, sk_error error) {
  const uint8_t code[] = {(uint8_t)error};
  return sk_buffer_append(&message->session->notices, SK_ARRAY(code));
}
