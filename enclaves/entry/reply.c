/* From ZooKeeper to the client. A reply is read as its request's type, for its request's node. */
#include "identity.h"
#include "listing.h"
#include "storage/sequence.h"
#include "verified.h"

static SK_RESULT decrypt_same_path(sk_message *message, const sk_pending *request, sk_bytes *path) {
  sk_node node;
  SK_TRY(sk_listing_decrypt_path(message, path, &node));
  sk_bytes rest = *path;
  SK_ENSURE(sk_skip(&rest, sk_buffer_from(&request->path, 0)), SK_E_INTEGRITY);
  SK_ENSURE(request->node.pending ? sk_sequence_is_number(rest) : rest.size == 0, SK_E_INTEGRITY);
  return SK_OK;
}

static SK_RESULT translate_field(sk_message *message, sk_pending *request, sk_content content,
                                 void *field) {
  SK_TRY(sk_message_permit_again(message, request, content));
  SK_TRY(message->keys->witnesses ? sk_voucher_note(message, request, content, field) : SK_OK);
  switch (content) {
    case SK_SAME_PATH:
      return decrypt_same_path(message, request, field);
    case SK_DATA:
      return sk_payload_decrypt(message->keys, &request->node, field, sk_message_payload(message));
    case SK_STAT:
      return sk_payload_plain_length(&request->node, &((struct Stat *)field)->dataLength);
    case SK_ACLS:
      return sk_identity_acls(message, field, SK_RESTORE);
    case SK_CHILDREN:
      return sk_listing_children(message, request, field);
    case SK_EPHEMERALS:
      return sk_listing_ephemerals(message, request, field);
    case SK_IDENTITIES:
      return sk_identity_users(message, field);
    default:
      return content == SK_TOTAL ? SK_OK : SK_E_MISUSE;
  }
}

static SK_RESULT translate_multi(sk_message *message, sk_pending *request) {
  for (sk_pending *part = request->parts;; part = part->next) {
    struct MultiHeader header;
    SK_TRY(deserialize_MultiHeader(&message->in, "", &header));
    SK_ENSURE(header.done == (part == NULL), SK_E_MALFORMED);
    SK_TRY(serialize_MultiHeader(&message->out, "", &header));
    if (!part) {
      return message->in.rest.size == 0 ? SK_OK : SK_E_MALFORMED;
    }
    /* A client that met a type it did not expect could take the host's Stat for names. */
    SK_ENSURE(header.type == SK_OP_ERROR || header.type == part->answer->opcode, SK_E_MALFORMED);
    const sk_shape *shape = header.type == SK_OP_ERROR ? &sk_multi_error : &part->answer->reply;
    const sk_bytes body = message->in.rest;
    SK_TRY(sk_message_record(message, shape, translate_field, part));
    if (request->turn) { /* some clients take a part's error from its header, and some its body */
      SK_ENSURE(header.type != SK_OP_ERROR || (int32_t)sk_load_u32(body.data) == header.err,
                SK_E_LIE_ANSWER);
      sk_voucher_part(message, request, part, header.type != SK_OP_ERROR, header.err);
    }
    request->refusal = request->guards ? header.err : request->refusal;
  }
}

static SK_RESULT translate_record(sk_message *message, sk_pending *request) {
  sk_recent *recent = &message->session->recent;
  sk_buffer *out = message->out.out;
  size_t start = out->size;
  sk_bytes stored = message->in.rest;
  sk_bytes known;
  /* A request from under an older bundle has its permission checked again. */
  if (request->serial == message->bundle->serial &&
      sk_recent_recall(recent, request, stored, &known)) {
    return sk_buffer_append(out, known);
  }
  SK_TRY(sk_message_record(message, &request->operation->reply, translate_field, request));
  SK_ENSURE(message->in.rest.size == 0, SK_E_MALFORMED);
  sk_recent_note(recent, request, stored, sk_buffer_from(out, start));
  return SK_OK;
}

static bool is_receipt(const sk_pending *request) {
  return request->deed.inquiry && request->node.place == SK_PLACE_RESERVED;
}

/* That a version does not exist is never the host's to say. */
static SK_RESULT translate_inquiry(sk_message *message, sk_pending *request, int32_t code) {
  if (code != 0) {
    return code != SK_ZK_NO_NODE || is_receipt(request) ? SK_OK : SK_E_LIE_ANSWER;
  }
  SK_TRY(sk_message_permit_again(message, request, SK_DATA));
  return (is_receipt(request) ? sk_receipt_reply : sk_inquiry_reply)(message, request);
}

static SK_RESULT translate_body(sk_message *message, sk_pending *request, int32_t code) {
  const sk_operation *operation = request->operation;
  if (request->deed.inquiry) {
    return translate_inquiry(message, request, code);
  }
  /* Of the replies that report an error, only SASL's has a body that clients read. */
  if (code != 0 && !(operation && operation->opcode == SK_OP_SASL && message->in.rest.size > 0)) {
    return SK_OK;
  }
  SK_ENSURE(operation, SK_E_MALFORMED);
  return operation->traits & SK_HAS_PARTS ? translate_multi(message, request)
                                          : translate_record(message, request);
}

/* `error` is that of reading the reply's body. */
static SK_RESULT check_turn(sk_message *message, sk_pending *request, int32_t code,
                            sk_error error) {
  sk_progress *progress = &message->session->progress;
  const uint64_t position = progress->position;
  SK_ENSURE(request->turn == ++progress->answered, SK_E_LIE_ORDER);
  SK_TRY(error);
  SK_TRY(is_receipt(request) ? SK_OK : sk_voucher_check(message, request, code));
  /* Or a client could have reads logged today, and the host answer them in a year. */
  bool pinned = request->logged && request->deed.opcode != SK_OP_SET_ACL;
  return pinned && progress->position != position ? SK_E_LIE_ORDER : SK_OK;
}

static SK_RESULT translate_reply(sk_message *message, struct ReplyHeader header,
                                 sk_pending *request) {
  SK_TRY(serialize_ReplyHeader(&message->out, "", &header));
  sk_error error = translate_body(message, request, header.err);
  error = request->turn ? check_turn(message, request, header.err, error) : error;
  /* A write may have succeeded, so no error of ours can stand in for its reply. */
  bool writes = request->turn && request->operation->traits & SK_WRITES;
  if (writes || (error != SK_E_INTEGRITY && error != SK_E_DENIED)) {
    return error;
  }
  request->refusal = error == SK_E_DENIED ? SK_ZK_NO_AUTH : SK_ZK_DATA_INCONSISTENCY;
  return sk_message_notice(message, error);
}

/* Of a logged request and the write before it, the client hears one. If that write has failed, the
 * log says that the client got its error, and so it does. */
static SK_RESULT answer(sk_message *message, struct ReplyHeader header, sk_pending *request) {
  sk_progress *progress = &message->session->progress;
  const size_t start = message->out.out->size;
  SK_TRY(request->refusal && !request->records ? SK_OK : translate_reply(message, header, request));
  const int32_t code = request->guards && header.err ? header.err : request->refusal;
  const bool muted = request->turn && request->turn == progress->muted;
  progress->muted = request->guards && code ? request->turn + 1 : progress->muted;
  if (code || muted || request->records) {
    sk_buffer_truncate(message->out.out, start);
  }
  header = (struct ReplyHeader){request->client_xid, header.zxid, code};
  return code && !muted ? serialize_ReplyHeader(&message->out, "", &header) : SK_OK;
}

/* An event has no room for an error, so one that fails its check ends the session. */
static SK_RESULT notify(sk_message *message, struct ReplyHeader header) {
  size_t start = message->out.out->size;
  SK_TRY(serialize_ReplyHeader(&message->out, "", &header));
  sk_error error = sk_message_record(message, &sk_event, sk_listing_event_path, NULL);
  if (error == SK_E_DENIED) {
    sk_buffer_truncate(message->out.out, start);
    return SK_OK;
  }
  SK_TRY(error);
  return message->in.rest.size == 0 ? SK_OK : SK_E_MALFORMED;
}

sk_error sk_reply_translate(sk_message *message) {
  sk_session *session = message->session;
  SK_TRY(message->keys->witnesses ? sk_take_sized(&message->in.rest, &message->voucher) : SK_OK);
  if (session->phase == SK_PHASE_CONNECTING) {
    session->phase = SK_PHASE_CONNECTED;
    return sk_message_connect(message, &sk_connect.reply, sk_voucher_open);
  }
  struct ReplyHeader header;
  SK_TRY(deserialize_ReplyHeader(&message->in, "", &header));
  if (header.xid == SK_XID_EVENT) {
    return notify(message, header);
  }
  if (header.xid == SK_XID_PING) {
    sk_recent_rest(&session->recent);
  }
  sk_pending *request = sk_queue_take(&session->pending, header.xid);
  SK_ENSURE(request, SK_E_UNSOLICITED);
  sk_error error = answer(message, header, request);
  sk_pending_free(&session->pending, &request);
  return error;
}
