#include <string.h>

#include "platform/platform.h"
#include "verified.h"

static SK_RESULT emit(sk_message *message, sk_intent intent, sk_bytes steps, sk_block *claim) {
  sk_buffer *out = message->out.out;
  const size_t start = out->size;
  intent.level = (uint32_t)message->keys->payload_count;
  SK_TRY(sk_buffer_append(out, SK_STRUCT(intent)));
  SK_TRY(sk_buffer_append(out, sk_buffer_from(message->note, 0)));
  SK_TRY(sk_buffer_append(out, steps));
  *claim =
      sk_cmac_chain(&message->keys->history, SK_START(SK_FOR_INTENT), sk_buffer_from(out, start));
  SK_TRY(sk_buffer_append(out, SK_STRUCT(*claim)));
  return sk_buffer_append_u32(out, (uint32_t)(out->size - start));
}

sk_error sk_intent_open(sk_message *message, sk_pending *request, sk_content content, void *field) {
  const struct ConnectRequest *connect = field;
  sk_intent intent = {connect->sessionId ? SK_INTENT_RESUME : SK_INTENT_START};
  uint8_t fresh[SK_BLOCK_SIZE];
  sk_platform_random(fresh, sizeof fresh);
  intent.cited = sk_password_birth(connect->passwd);
  intent.number = message->session->progress.greeting.to;
  return emit(message, intent, SK_ARRAY(fresh), &message->session->progress.open);
}

sk_error sk_intent_note(sk_message *message, sk_pending *request, sk_content content, void *field) {
  sk_block parent;
  if (content == SK_PATH) {
    message->path = *(sk_bytes *)field;
    request->facts.id = sk_node_id(message->keys, message->path, &parent);
  } else if (content == SK_DATA && request->node.place != SK_PLACE_QUOTA_VALUE) {
    sk_bytes stored = *(sk_bytes *)field;
    request->step.length = (uint32_t)stored.size;
    memcpy(request->step.nonce, sk_payload_nonce(&request->node, stored), SK_XAES_NONCE_SIZE);
  }
  return SK_OK;
}

sk_error sk_intent_step(sk_message *message, sk_pending *part) {
  const sk_operation *answer = part->answer ? part->answer : part->operation;
  sk_step step = part->step;
  step.action = (uint8_t)part->operation->rights;
  step.action |= sk_message_marked(message, part, SK_MARK_KEEP) ? SK_MARK_KEEP : 0;
  step.sequential = part->node.pending;
  step.shows = SK_SHOWS_SUCCESS | (answer->traits & SK_GIVES_STAT ? SK_SHOWS_STAT : 0);
  /* The configuration changes without any intent, so the ledger cannot know its version. */
  if (answer->opcode == SK_OP_SYNC ||
      (part->node.place == SK_PLACE_CONFIG && part->operation->rights != SK_RIGHT_CREATE)) {
    step = (sk_step){.shows = SK_SHOWS_SUCCESS};
  }
  SK_TRY(sk_buffer_append(message->steps, SK_STRUCT(step)));
  return sk_buffer_append_sized(message->steps, message->path);
}

sk_error sk_intent_finish(sk_message *message, sk_pending *request) {
  sk_progress *progress = &message->session->progress;
  const unsigned traits = request->operation->traits;
  request->turn = traits & (SK_READS | SK_WRITES) ? ++progress->asked : 0;
  request->claim = SK_START(SK_FOR_READ);
  request->facts.id = request->operation->rights ? request->facts.id : progress->session;
  if (!(traits & SK_WRITES)) {
    return SK_OK;
  }
  const bool reads = request->guards && request->deed.opcode != SK_OP_SET_ACL;
  const uint32_t noted = reads ? SK_INTENT_READ : SK_INTENT_NOTED;
  const sk_intent intent = {message->note->size > 0 ? noted : SK_INTENT_WRITE, 0, progress->opened,
                            progress->written++};
  return emit(message, intent, sk_buffer_from(message->steps, 0), &request->claim);
}
