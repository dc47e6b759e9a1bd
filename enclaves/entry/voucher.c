#include <string.h>

#include "verified.h"

/* The anchors follow the voucher, one for each witness: a size, and a MAC. */
static bool is_anchored(sk_message *message, sk_span span) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < message->keys->witnesses; i++) {
    sk_span anchor = {span.incarnation};
    sk_block given;
    if (SK_TAKE(&message->voucher, anchor.to) == SK_OK &&
        SK_TAKE(&message->voucher, given) == SK_OK && anchor.to >= span.from) {
      sk_block mac = SK_MAC(&message->keys->witness, SK_START(SK_FOR_ANCHOR, (uint8_t)i), anchor);
      count += sk_block_equal(&mac, given.bytes);
    }
  }
  return count > message->keys->witnesses / 2;
}

static bool take_voucher(sk_keys *keys, sk_bytes *from, sk_block claim, sk_span *span) {
  bool whole = SK_TAKE(from, *span) == SK_OK;
  sk_block given = {0};
  claim = SK_MAC(&keys->history, claim, *span);
  return whole && SK_TAKE(from, given) == SK_OK && sk_block_equal(&claim, given.bytes);
}

/* A replica without a ledger still answers four-letter words, so a bad greeting is no error yet. */
sk_error sk_voucher_greet(sk_session *session, sk_keys *keys, sk_bytes *frame) {
  sk_bytes voucher;
  sk_span span = {0};
  SK_TRY(sk_take_sized(frame, &voucher));
  bool genuine = take_voucher(keys, &voucher, SK_START(SK_FOR_READ), &span);
  session->progress.greeting = genuine ? span : (sk_span){0};
  return SK_OK;
}

static SK_RESULT check(sk_message *message, sk_block claim, bool writes) {
  sk_progress *progress = &message->session->progress;
  sk_span span = {0};
  SK_ENSURE(take_voucher(message->keys, &message->voucher, claim, &span), SK_E_LIE_ANSWER);
  SK_ENSURE(sk_block_equal(&span.incarnation, progress->greeting.incarnation.bytes), SK_E_LIE_FORK);
  SK_ENSURE(span.floor <= message->keys->payload_count, SK_E_BELOW_FLOOR);
  SK_ENSURE(writes ? span.from > progress->position : span.to >= progress->position,
            SK_E_LIE_STALE);
  if (span.from > progress->position) {
    SK_ENSURE(is_anchored(message, span), SK_E_LIE_UNWITNESSED);
    progress->position = span.from;
  }
  return SK_OK;
}

/* The host may say at any time that a session has expired. The connection then never opens. Java's
 * client takes only the timeout as a sign of that. After a reply without a session, or a read-only
 * one, it would start a new session unnoticed, and go on as if it still held its locks. */
sk_error sk_voucher_open(sk_message *message, sk_pending *request, sk_content content,
                         void *field) {
  const struct ConnectResponse *reply = field;
  sk_progress *progress = &message->session->progress;
  SK_ENSURE(reply->sessionId ? reply->readOnly != 1 : reply->timeOut <= 0, SK_E_LIE_ANSWER);
  if (reply->sessionId != 0) {
    progress->session = SK_SESSION_ID(message->keys, reply->sessionId);
    sk_facts facts = {progress->session, .stat.czxid = (int64_t)sk_password_birth(reply->passwd)};
    SK_TRY(check(message, SK_MAC(&message->keys->history, progress->open, facts), true));
    progress->opened = progress->position;
  }
  return SK_OK;
}

/* A name that comes twice would cancel itself out, but listing.c refuses such a list. */
static void note_members(sk_keys *keys, const struct String_vector *names, sk_facts *facts) {
  for (int32_t i = 0; i < names->count; i++) {
    sk_bytes name = names->data[i];
    sk_block parent;
    sk_block id = facts->shows & SK_SHOWS_SESSION ? sk_node_id(keys, name, &parent)
                                                  : sk_cmac_chain(&keys->history, facts->id, name);
    sk_block_xor(&facts->members, id.bytes);
  }
}

sk_error sk_voucher_note(sk_message *message, sk_pending *request, sk_content content,
                         void *field) {
  sk_facts *facts = &request->facts;
  const struct Stat *stat = field;
  sk_block parent;
  switch (request->node.place == SK_PLACE_CONFIG ? SK_NOTHING : content) {
    case SK_SAME_PATH:
      facts->id = sk_node_id(message->keys, *(sk_bytes *)field, &parent);
      break;
    case SK_DATA:
      facts->shows |= SK_SHOWS_DATA;
      memcpy(&facts->nonce, sk_payload_nonce(&request->node, *(sk_bytes *)field), SK_BLOCK_SIZE);
      break;
    case SK_STAT:
      facts->shows |= SK_SHOWS_STAT;
      facts->stat = (sk_stat){stat->czxid,
                              stat->mzxid,
                              stat->pzxid,
                              stat->ctime,
                              stat->mtime,
                              stat->ephemeralOwner,
                              stat->version,
                              stat->cversion,
                              request->node.place == SK_PLACE_QUOTA_VALUE ? 0 : stat->dataLength,
                              stat->numChildren};
      break;
    case SK_CHILDREN:
    case SK_EPHEMERALS:
      facts->shows |= SK_SHOWS_MEMBERS | (content == SK_EPHEMERALS ? SK_SHOWS_SESSION : 0);
      note_members(message->keys, field, facts);
      break;
    case SK_TOTAL:
      facts->shows |= SK_SHOWS_COUNT;
      facts->count = *(uint32_t *)field;
      break;
    default:
      break;
  }
  return SK_OK;
}

/* Of a read's errors, only NO_NODE tells of the tree. A session that has closed is absent too. */
void sk_voucher_part(sk_message *message, sk_pending *request, const sk_pending *part, bool success,
                     int32_t error) {
  const bool writes = request->operation->traits & SK_WRITES;
  sk_facts facts = success || !writes ? part->facts : (sk_facts){0};
  facts.shows |= success ? SK_SHOWS_SUCCESS : 0;
  facts.error = error;
  if (success && part->operation->opcode == SK_OP_CLOSE) {
    facts = (sk_facts){facts.id, .error = SK_ZK_NO_NODE};
  }
  if (success || writes || error == SK_ZK_NO_NODE) {
    request->claim = SK_MAC(&message->keys->history, request->claim, facts);
  }
}

sk_error sk_voucher_check(sk_message *message, sk_pending *request, int32_t error) {
  if (error != 0 || !(request->operation->traits & SK_HAS_PARTS)) {
    sk_voucher_part(message, request, request, error == 0, error);
  }
  return check(message, request->claim, request->operation->traits & SK_WRITES);
}
