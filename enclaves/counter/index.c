#include <stdlib.h>

#include "ledger.h"

#define SEALED(record) ((sk_bytes){(const uint8_t *)&(record), offsetof(sk_record, count)})

/* No client can fill one bucket, since none knows an id. */
static sk_slot **find(sk_ledger *ledger, sk_block id) {
  sk_slot **at = &ledger->buckets[sk_load_u32(id.bytes) % SK_COUNT(ledger->buckets)];
  while (*at && !sk_block_equal(&(*at)->record.id, id.bytes)) {
    at = &(*at)->next;
  }
  return at;
}

sk_record sk_index_get(sk_ledger *ledger, sk_block id) {
  const sk_slot *found = *find(ledger, id);
  return found ? found->record : (sk_record){id};
}

/* Adds a record to the sum, or takes it out again. */
static void toggle(sk_ledger *ledger, const sk_record *record) {
  if (record->kind) {
    sk_block mac = sk_cmac_chain(&ledger->keys->history, SK_START(SK_FOR_INDEX), SEALED(*record));
    sk_block_xor(&ledger->sum, mac.bytes);
  }
}

sk_error sk_index_put(sk_ledger *ledger, sk_record record) {
  sk_slot **at = find(ledger, record.id);
  const sk_record old = *at ? (*at)->record : (sk_record){record.id};
  SK_TRY(ledger->txn.error ? sk_buffer_append(&ledger->undo, SK_STRUCT(old)) : SK_OK);
  if (!sk_equal(SEALED(old), SEALED(record))) {
    toggle(ledger, &old);
    toggle(ledger, &record);
    record.changed = ledger->now.size;
  }
  sk_slot *place = *at = *at ? *at : calloc(1, sizeof **at);
  SK_ENSURE(place, SK_E_MEMORY);
  place->record = record;
  if (!record.kind) {
    *at = place->next;
    free(place);
  }
  return SK_OK;
}

static SK_RESULT count_in(sk_ledger *ledger, sk_block id, sk_block member, int32_t change) {
  sk_record holder = sk_index_get(ledger, id);
  SK_ENSURE(holder.kind, SK_E_LEDGER_EFFECT);
  holder.count += (uint32_t)change;
  sk_block_xor(&holder.members, member.bytes);
  return sk_index_put(ledger, holder);
}

sk_error sk_index_link(sk_ledger *ledger, sk_bytes path, sk_record node, int32_t change) {
  const sk_block none = {0};
  sk_block id = SK_START(SK_FOR_NODE);
  sk_bytes name;
  /* No step reads what is counted here. So a failed transaction need not, and has less to undo. */
  for (bool above = !ledger->txn.error && sk_take_until(&path, '/', &name); above;) {
    id = sk_cmac_chain(&ledger->keys->history, id, name);
    above = sk_take_until(&path, '/', &name);
    SK_TRY(count_in(ledger, id, above ? none : node.id, change));
  }
  if (node.kind == SK_RECORD_EPHEMERAL) {
    SK_TRY(count_in(ledger, SK_SESSION_ID(ledger->keys, node.stat.owner), node.id, change));
  }
  return sk_index_put(ledger, change > 0 ? node : (sk_record){node.id});
}

sk_error sk_index_undo(sk_ledger *ledger) {
  ledger->txn.error = 0;
  for (size_t i = ledger->undo.size / sizeof(sk_record); i-- > 0;) {
    SK_TRY(sk_index_put(ledger, ((const sk_record *)ledger->undo.data)[i]));
  }
  sk_buffer_consume(&ledger->undo, ledger->undo.size);
  return SK_OK;
}

sk_facts sk_index_facts(sk_record record, uint32_t shows) {
  const sk_record none = {0};
#define IF(bit) (shows & SK_SHOWS_##bit ? record : none)
  return (sk_facts){record.id,     IF(DATA).nonce,  IF(MEMBERS).members,
                    IF(STAT).stat, IF(COUNT).count, shows};
}
