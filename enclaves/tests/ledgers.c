#include "ledgers.h"

#include <stdlib.h>

#include "verified.h"

/* The parts of the answer to an entry. */
enum { VOUCHER_AT = sizeof(sk_checkpoint) + 2 * sizeof(sk_block) };
enum { SPAN_AND_MAC = sizeof(sk_span) + SK_BLOCK_SIZE, EFFECTS_AT = VOUCHER_AT + SPAN_AND_MAC };

sk_bytes field_of(uint32_t tag, sk_bytes value) {
  uint8_t head[4];
  sk_store_u32(head, tag);
  return joined(SK_ARRAY(head), sized(value));
}

sk_bundle *verified_bundle(void) {
  static sk_bundle *bundle;
  if (!bundle) {
    sk_bytes history = field_of(SK_FIELD_HISTORY, hex(GOLDEN_HISTORY_KEYS));
    CHECK_OK(sk_bundle_new(joined(test_bundle()->fields, history), &bundle));
  }
  return bundle;
}

static sk_keys *keys(void) { return &verified_bundle()->keys; }

static void free_chain(sk_slot **bucket) {
  while (*bucket) {
    sk_slot *freed = *bucket;
    *bucket = freed->next;
    free(freed);
  }
}

/* The fuzzers call this for each input, so it skips empty buckets by the page. */
sk_ledger *empty_ledger(void) {
  static sk_ledger ledger;
  static sk_slot *const none[512];
  for (size_t page = 0; page < SK_COUNT(ledger.buckets); page += SK_COUNT(none)) {
    size_t count = memcmp(&ledger.buckets[page], none, sizeof none) != 0 ? SK_COUNT(none) : 0;
    for (size_t i = 0; i < count; i++) {
      free_chain(&ledger.buckets[page + i]);
    }
  }
  sk_buffer_free(&ledger.undo);
  sk_buffer_free(&ledger.effects);
  memset(&ledger, 0, offsetof(sk_ledger, buckets));
  ledger.keys = keys();
  return &ledger;
}

sk_ledger *running_ledger(void) {
  sk_ledger *ledger = empty_ledger();
  const sk_record root = {.kind = SK_RECORD_PLAIN};
  CHECK_OK(tell(ledger, SK_FRAME_RECORDS, record_of(root, text(""))));
  CHECK_OK(tell(ledger, SK_FRAME_RESUME, hex(GOLDEN_ERA)));
  return ledger;
}

sk_ledger *opened_ledger(void) {
  sk_ledger *ledger = running_ledger();
  CHECK_OK(tell(ledger, SK_FRAME_APPLY, next_entry(ledger, (sk_txn){0}, hex(GOLDEN_OPEN_INTENT))));
  return ledger;
}

sk_error tell(sk_ledger *ledger, sk_frame_type type, sk_bytes body) {
  return sk_ledger_handle(ledger, (sk_frame){type, 0, body}, test_buffer());
}

sk_bytes answer_to(sk_ledger *ledger, sk_frame_type type, sk_bytes body) {
  sk_buffer *answer = test_buffer();
  CHECK_OK(sk_ledger_handle(ledger, (sk_frame){type, 0, body}, answer));
  return sk_buffer_from(answer, 0);
}

sk_bytes voucher_for(sk_ledger *ledger, uint32_t shows, const char *path) {
  return answer_to(ledger, SK_FRAME_VOUCH, field_of(SK_SHOWS_SUCCESS | shows, text(path)));
}

sk_record node_at(sk_ledger *ledger, const char *path) {
  sk_block parent;
  return sk_index_get(ledger, sk_node_id(keys(), text(path), &parent));
}

sk_record list_at(sk_ledger *ledger, const char *path) {
  return sk_versions_of(ledger, node_at(ledger, path).id);
}

sk_record session_in(sk_ledger *ledger) {
  const int64_t id = TEST_SESSION;
  return sk_index_get(ledger, SK_SESSION_ID(keys(), id));
}

sk_block sum_but_for_last_write(sk_ledger *ledger) {
  const sk_record now = session_in(ledger);
  sk_record before = now;
  before.session.heard--;
  CHECK_OK(sk_index_put(ledger, before));
  const sk_block sum = ledger->sum;
  CHECK_OK(sk_index_put(ledger, now));
  return sum;
}

sk_bytes sized(sk_bytes bytes) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append_sized(out, bytes));
  return sk_buffer_from(out, 0);
}

sk_bytes record_of(sk_record record, sk_bytes name) {
  return joined(joined(SK_STRUCT(record.nonce), SK_STRUCT(record.stat)),
                field_of(record.kind, name));
}

sk_bytes seal_of(sk_ledger *ledger, sk_checkpoint checkpoint) {
  const sk_block seal = sk_ledger_seal(ledger, checkpoint);
  return joined(SK_STRUCT(checkpoint), SK_STRUCT(seal));
}

sk_bytes step_of(sk_step step, const char *path) {
  return joined(SK_STRUCT(step), sized(text(path)));
}

sk_bytes intent_of(sk_intent head, sk_bytes steps) {
  const sk_bytes body = joined(SK_STRUCT(head), steps);
  const sk_block mac = sk_cmac_chain(&keys()->history, SK_START(SK_FOR_INTENT), body);
  return joined(body, SK_STRUCT(mac));
}

sk_bytes next_intent(sk_ledger *ledger, sk_bytes steps) {
  const sk_record open = session_in(ledger);
  return intent_of(
      (sk_intent){SK_INTENT_WRITE, TEST_LEVEL, open.session.opened, open.session.heard}, steps);
}

sk_bytes next_noted_intent(sk_ledger *ledger, uint32_t type, sk_bytes steps) {
  const sk_record open = session_in(ledger);
  const uint8_t hash[SK_HASH_SIZE] = {0};
  return intent_of((sk_intent){type, TEST_LEVEL, open.session.opened, open.session.heard},
                   joined(joined(SK_ARRAY(hash), sized(text("note"))), steps));
}

sk_bytes forget_intent(int64_t zxid, const char *path) {
  return intent_of((sk_intent){SK_INTENT_FORGET, TEST_LEVEL, (uint64_t)zxid}, text(path));
}

sk_bytes next_entry(const sk_ledger *ledger, sk_txn outcome, sk_bytes intent) {
  outcome.zxid = (int64_t)((uint64_t)ledger->now.zxid + 1);
  outcome.time = (int64_t)((uint64_t)outcome.zxid * 1000);
  outcome.session = TEST_SESSION;
  return joined(SK_STRUCT(outcome), sized(intent));
}

sk_bytes intent_behind(sk_bytes request) {
  const uint8_t *end = request.data + request.size - 4;
  return (sk_bytes){end - sk_load_u32(end), sk_load_u32(end)};
}

sk_bytes voucher_in(sk_bytes applied) {
  return (sk_bytes){applied.data + VOUCHER_AT, SPAN_AND_MAC};
}

sk_bytes effects_in(sk_bytes applied) {
  return (sk_bytes){applied.data + EFFECTS_AT, applied.size - EFFECTS_AT};
}

bool next_change(sk_bytes *effects, sk_change *change, sk_bytes *path) {
  for (uint32_t tag = 0; effects->size > 0;) {
    CHECK_OK(sk_take_field(effects, &tag, path));
    if (tag == SK_EFFECT_VERSIONS) {
      CHECK_OK(SK_TAKE(path, *change));
      return true;
    }
    CHECK(tag == SK_EFFECT_NUMBER && path->size == 4);
  }
  return false;
}

sk_bytes anchored(sk_bytes voucher) {
  sk_span span;
  memcpy(&span, voucher.data, sizeof span);
  span.from = span.floor = 0;
  for (uint8_t i = 0; i < 3; i++) {
    const sk_block mac = SK_MAC(&keys()->witness, SK_START(SK_FOR_ANCHOR, i), span);
    voucher = joined(voucher, joined(SK_STRUCT(span.to), SK_STRUCT(mac)));
  }
  return voucher;
}

sk_bytes proved(sk_bytes proof, sk_bytes reply) {
  return sized(joined(sized(proof), (sk_bytes){reply.data + 4, reply.size - 4}));
}

static sk_bytes forward(sk_session *session, sk_bytes request) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append(&session->from_client, request));
  CHECK_OK(sk_session_requests(session, verified_bundle(), out));
  return sk_buffer_from(out, 0);
}

sk_session verified_session(sk_ledger *ledger) {
  sk_session session = {0};
  sk_bytes greeting = sized(answer_to(ledger, SK_FRAME_VOUCH, text("")));
  CHECK_OK(sk_voucher_greet(&session, keys(), &greeting));
  CHECK_OK(sk_session_init(&session, hex("00001000000000055348413100"))); /* 4096, "SHA1" */
  const sk_bytes open = hex(GOLDEN_OPEN_INTENT);
  CHECK(contains(forward(&session, message("ililsb", 0, 30000, "", 0)), open));
  sk_bytes applied = answer_to(ledger, SK_FRAME_APPLY, next_entry(ledger, (sk_txn){0}, open));
  sk_bytes reply = message("iiiix", 0, 30000, 0, TEST_SESSION, "00000000000000000100000000000000");
  CHECK_OK(deliver(&session, proved(anchored(voucher_in(applied)), reply), test_buffer()));
  return session;
}

sk_bytes intent_for(sk_session *session, sk_bytes request) {
  const uint64_t before = session->progress.written;
  const sk_bytes sent = forward(session, request);
  return session->progress.written == before ? text("") : intent_behind(sent);
}

sk_error deliver(sk_session *session, sk_bytes reply, sk_buffer *to_client) {
  CHECK_OK(sk_buffer_append(&session->from_host, reply));
  return sk_session_replies(session, verified_bundle(), to_client);
}
