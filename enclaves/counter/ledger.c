#include "ledger.h"

#include <string.h>

#include "platform/platform.h"

static sk_block id_of(sk_ledger *ledger, bool is_session, sk_bytes name, sk_block *parent) {
  return is_session ? sk_cmac_chain(&ledger->keys->history, SK_START(SK_FOR_SESSION), name)
                    : sk_node_id(ledger->keys, name, parent);
}

/* Nothing here is believed until the seal confirms it. Sessions and parents must come first. */
static SK_RESULT load(sk_ledger *ledger, sk_bytes records) {
  while (records.size > 0) {
    sk_record record = {0};
    sk_bytes name;
    sk_block parent;
    SK_TRY(SK_TAKE(&records, record.nonce));
    SK_TRY(SK_TAKE(&records, record.stat));
    SK_TRY(sk_take_field(&records, &record.kind, &name));
    bool is_session = record.kind == SK_RECORD_SESSION;
    bool is_list = record.kind == SK_RECORD_VERSIONS;
    record.id = id_of(ledger, is_session, name, &parent);
    record.id = is_list ? sk_versions_of(ledger, record.id).id : record.id;
    SK_ENSURE(record.kind && !sk_index_get(ledger, record.id).kind, SK_E_LEDGER_SEAL);
    SK_TRY(sk_index_link(ledger, is_session || is_list ? SK_LITERAL("") : name, record, 1));
  }
  return SK_OK;
}

sk_block sk_ledger_seal(sk_ledger *ledger, sk_checkpoint checkpoint) {
  sk_cmac *key = &ledger->keys->history;
  return SK_MAC(key, SK_MAC(key, SK_START(SK_FOR_SEAL), ledger->sum), checkpoint);
}

static SK_RESULT resume(sk_ledger *ledger, sk_bytes sealed, sk_buffer *answer) {
  SK_TRY(SK_TAKE(&sealed, ledger->now));
  const sk_block seal = sk_ledger_seal(ledger, ledger->now);
  SK_ENSURE(sealed.size == sizeof seal && sk_block_equal(&seal, sealed.data), SK_E_LEDGER_SEAL);
  sk_platform_random(ledger->now.incarnation.bytes, SK_BLOCK_SIZE);
  /* With this, the hosts of one era tell each other from strangers. No enclave relies on it. */
  const sk_block pass =
      sk_cmac_chain(&ledger->keys->history, SK_START(SK_FOR_REPLICAS), SK_LITERAL(""));
  return sk_buffer_append(answer, SK_STRUCT(pass));
}

static SK_RESULT vouch(sk_ledger *ledger, sk_block claim, uint64_t from, sk_buffer *answer) {
  const sk_span span = {ledger->now.incarnation, from, ledger->now.size, ledger->now.floor};
  const sk_block mac = SK_MAC(&ledger->keys->history, claim, span);
  SK_TRY(sk_buffer_append(answer, SK_STRUCT(span)));
  return sk_buffer_append(answer, SK_STRUCT(mac));
}

/* Each question is what the reply shows of a node or a session, and then its name. */
static SK_RESULT vouch_for_reads(sk_ledger *ledger, sk_bytes questions, sk_buffer *answer) {
  sk_block claim = SK_START(SK_FOR_READ);
  uint64_t from = 0;
  sk_bytes name;
  for (uint32_t shows; sk_take_field(&questions, &shows, &name) == SK_OK;) {
    sk_block above = {0};
    sk_record found = sk_index_get(ledger, id_of(ledger, shows & SK_SHOWS_SESSION, name, &above));
    sk_facts facts = found.kind || shows & SK_SHOWS_VERSIONS
                         ? sk_index_facts(found, shows)
                         : (sk_facts){found.id, .error = SK_ZK_NO_NODE};
    if (shows & SK_SHOWS_VERSIONS) {
      const sk_versions list = sk_versions_of(ledger, found.id).versions;
      claim = SK_MAC(&ledger->keys->history, claim, list);
    }
    /* A node's children do not come or go without a change of its Stat. */
    sk_record dated = found.kind ? found : sk_index_get(ledger, above);
    bool is_dated =
        dated.kind && !(shows & (SK_SHOWS_COUNT | SK_SHOWS_SESSION | SK_SHOWS_VERSIONS));
    from = !is_dated ? ledger->now.size : dated.changed > from ? dated.changed : from;
    claim = SK_MAC(&ledger->keys->history, claim, facts);
  }
  return vouch(ledger, claim, from, answer);
}

/* A session has one connection that may write, and that is the one of its last open. */
static SK_RESULT admit(sk_ledger *ledger, sk_intent intent, sk_bytes steps, sk_block *claim) {
  sk_record found = sk_index_get(ledger, SK_SESSION_ID(ledger->keys, ledger->txn.session));
  if (intent.type == SK_INTENT_WRITE) {
    SK_ENSURE(found.kind && intent.cited == found.session.opened, SK_E_LEDGER_SESSION);
    SK_ENSURE(intent.number == found.session.heard++, SK_E_LEDGER_ORDER);
    SK_TRY(sk_steps_execute(ledger, steps, claim));
    sk_record later = sk_index_get(ledger, found.id); /* with the ephemerals that it has now */
    later.session = found.session;
    return sk_index_put(ledger, later);
  }
  bool starts = intent.type == SK_INTENT_START;
  SK_ENSURE(starts ? !found.kind : found.kind && intent.cited == found.session.birth,
            SK_E_LEDGER_SESSION);
  /* Or the host could hold a connection back, and let it write after its client has moved on. */
  SK_ENSURE(found.session.opened <= intent.number, SK_E_LEDGER_ORDER);
  found.kind = SK_RECORD_SESSION;
  found.session.birth = starts ? (uint64_t)ledger->txn.zxid : intent.cited;
  found.session.opened = ledger->now.size;
  found.session.heard = 0;
  const sk_facts facts = {found.id, .stat.czxid = (int64_t)found.session.birth};
  *claim = SK_MAC(&ledger->keys->history, *claim, facts);
  return sk_index_put(ledger, found);
}

/* `rest` follows the intent. Anything needless there could pass for an effect in the archive. */
static SK_RESULT follow(sk_ledger *ledger, sk_bytes whole, sk_bytes rest, sk_block *claim) {
  sk_intent intent;
  sk_bytes body;
  sk_bytes skipped;
  SK_TRY(sk_take(&whole, whole.size - SK_BLOCK_SIZE, &body));
  *claim = sk_cmac_chain(&ledger->keys->history, SK_START(SK_FOR_INTENT), body);
  SK_ENSURE(sk_block_equal(claim, whole.data), SK_E_LEDGER_INTENT);
  SK_TRY(SK_TAKE(&body, intent));
  SK_ENSURE(intent.level >= ledger->now.floor, SK_E_BELOW_FLOOR);
  ledger->noted = intent.type == SK_INTENT_NOTED || intent.type == SK_INTENT_READ;
  if (ledger->noted) {
    SK_TRY(sk_take(&body, SK_HASH_SIZE, &skipped));
    SK_TRY(sk_take_sized(&body, &skipped));
    intent.type = SK_INTENT_WRITE;
  }
  SK_ENSURE(intent.type == SK_INTENT_WRITE || !ledger->txn.error, SK_E_LEDGER_EFFECT);
  if (intent.type == SK_INTENT_FORGET) {
    return sk_versions_forget(ledger, (int64_t)intent.cited, body, rest);
  }
  SK_ENSURE(rest.size == 0, SK_E_LEDGER_EFFECT);
  ledger->now.floor = intent.type == SK_INTENT_FLOOR ? intent.level : ledger->now.floor;
  return intent.type == SK_INTENT_FLOOR ? SK_OK : admit(ledger, intent, body, claim);
}

/* The new head is the leaf hash, as in RFC 6962, of the old head and the entry's digest. */
static SK_RESULT extend(sk_checkpoint *checkpoint, sk_bytes entry, sk_bytes effects) {
  SK_LOCAL_BUFFER(whole);
  uint8_t leaf[1 + 2 * SK_HASH_SIZE] = {0};
  if (effects.size > 0) {
    SK_TRY(sk_buffer_append(&whole, entry));
    SK_TRY(sk_buffer_append(&whole, effects));
    entry = sk_buffer_from(&whole, 0);
  }
  memcpy(leaf + 1, checkpoint->head, SK_HASH_SIZE);
  SK_TRY(sk_sha256_public(entry, leaf + 1 + SK_HASH_SIZE));
  return sk_sha256_public(SK_ARRAY(leaf), checkpoint->head);
}

static SK_RESULT apply(sk_ledger *ledger, sk_bytes entry, sk_buffer *answer) {
  sk_block claim = SK_START(0);
  sk_bytes rest = entry;
  sk_bytes intent;
  sk_buffer_consume(&ledger->effects, ledger->effects.size);
  SK_TRY(SK_TAKE(&rest, ledger->txn));
  SK_TRY(sk_take_sized(&rest, &intent));
  SK_ENSURE(ledger->txn.zxid > ledger->now.zxid, SK_E_LEDGER_ORDER);
  SK_ENSURE(intent.size > 0 || !ledger->txn.error, SK_E_LEDGER_EFFECT);
  SK_ENSURE(ledger->txn.error == (int32_t)ledger->txn.error, SK_E_LEDGER_EFFECT);
  ledger->now.zxid = ledger->txn.zxid;
  ledger->now.size++;
  SK_TRY(intent.size > 0 ? follow(ledger, intent, rest, &claim) : sk_steps_expire(ledger, rest));
  SK_TRY(extend(&ledger->now, entry, sk_buffer_from(&ledger->effects, 0)));
  const sk_block macs[] = {
      sk_ledger_seal(ledger, ledger->now),
      SK_MAC(&ledger->keys->witness, SK_START(SK_FOR_CHECKPOINT), ledger->now)};
  SK_TRY(sk_buffer_append(answer, SK_STRUCT(ledger->now)));
  SK_TRY(sk_buffer_append(answer, SK_STRUCT(macs)));
  SK_TRY(vouch(ledger, claim, ledger->now.size, answer));
  return sk_buffer_append(answer, sk_buffer_from(&ledger->effects, 0));
}

sk_error sk_ledger_handle(sk_ledger *ledger, sk_frame frame, sk_buffer *answer) {
  bool loads = frame.type == SK_FRAME_RECORDS || frame.type == SK_FRAME_RESUME;
  SK_ENSURE(ledger->phase == (loads ? SK_LOADING : SK_RUNNING), SK_E_MISUSE);
  if (frame.type == SK_FRAME_VOUCH) {
    return vouch_for_reads(ledger, frame.body, answer);
  }
  ledger->phase = SK_HALTED; /* a failure can leave the index half changed */
  SK_TRY(frame.type == SK_FRAME_RECORDS  ? load(ledger, frame.body)
         : frame.type == SK_FRAME_RESUME ? resume(ledger, frame.body, answer)
                                         : apply(ledger, frame.body, answer));
  ledger->phase = frame.type == SK_FRAME_RECORDS ? SK_LOADING : SK_RUNNING;
  return SK_OK;
}
