/* ZooKeeper's writes, as its DataTree executes them. */
#include <string.h>

#include "ledger.h"
#include "policy/policy.h"

/* How many children a node has ever got. A Stat has twice that, less those that it has now. */
static uint32_t births(sk_stat stat) { return (stat.cversion + stat.children) / 2; }

static SK_RESULT relink(sk_ledger *ledger, sk_bytes path, sk_record node, sk_record parent,
                        int32_t change) {
  bool counted = change < 0 || births(parent.stat) < INT32_MAX; /* where ZooKeeper stops */
  parent.stat.children += (uint32_t)change;
  parent.stat.cversion += counted ? 1 : UINT32_MAX;
  parent.stat.pzxid = counted ? ledger->txn.zxid : parent.stat.pzxid;
  SK_TRY(sk_index_put(ledger, parent));
  return sk_index_link(ledger, path, node, change);
}

/* The error that ZooKeeper has to give, or 0. */
static int32_t verdict(sk_step step, sk_record node, sk_record parent) {
  if (step.action == SK_RIGHT_CREATE) {
    int32_t under = parent.kind == SK_RECORD_EPHEMERAL ? SK_ZK_EPHEMERAL_PARENT : 0;
    return node.kind ? SK_ZK_NODE_EXISTS : parent.kind ? under : SK_ZK_NO_NODE;
  }
  bool fits = step.version == UINT32_MAX || step.version == node.stat.version;
  int32_t full = step.action == SK_RIGHT_DELETE && node.stat.children > 0 ? SK_ZK_NOT_EMPTY : 0;
  return !step.action ? 0 : !node.kind ? SK_ZK_NO_NODE : fits ? full : SK_ZK_BAD_VERSION;
}

/* Leaves in `node` what the step has made of it. */
static SK_RESULT execute(sk_ledger *ledger, sk_step step, sk_bytes path, sk_record *node,
                         int32_t *error) {
  SK_LOCAL_BUFFER(numbered);
  const sk_txn *txn = &ledger->txn;
  const bool kept = step.action & SK_MARK_KEEP;
  sk_block above;
  step.action &= ~SK_MARK_KEEP;
  *node = sk_index_get(ledger, sk_node_id(ledger->keys, path, &above));
  const sk_record parent = sk_index_get(ledger, above);
  if (step.sequential) {
    sk_node nodes[2];
    uint8_t number[4];
    SK_TRY(sk_sequence_number(ledger->keys, path, births(parent.stat), &numbered, nodes));
    SK_TRY(sk_payload_number_nonce(ledger->keys, births(parent.stat), step.nonce));
    sk_store_u32(number, births(parent.stat));
    SK_TRY(ledger->noted
               ? sk_buffer_append_field(&ledger->effects, SK_EFFECT_NUMBER, SK_ARRAY(number))
               : SK_OK);
    path = sk_buffer_from(&numbered, 0);
    *node = sk_index_get(ledger, sk_node_id(ledger->keys, path, &above));
  }
  *error = verdict(step, *node, parent);
  if (*error || !(step.action & (SK_RIGHT_CREATE | SK_RIGHT_WRITE | SK_RIGHT_DELETE))) {
    return SK_OK;
  }
  /* A new plain node needs no list yet, since only an intent can replace its value. */
  SK_TRY(sk_versions_retire(ledger, path, *node, kept && step.kind != SK_RECORD_PLAIN));
  if (step.action == SK_RIGHT_DELETE) {
    return relink(ledger, path, *node, parent, -1);
  }
  memcpy(node->nonce.bytes, step.nonce, SK_BLOCK_SIZE);
  node->stat.length = step.length;
  node->stat.mzxid = txn->zxid;
  node->stat.mtime = txn->time;
  if (step.action == SK_RIGHT_WRITE) {
    node->stat.version++;
    return sk_index_put(ledger, *node);
  }
  node->kind = step.kind;
  node->stat.czxid = node->stat.pzxid = txn->zxid;
  node->stat.ctime = txn->time;
  node->stat.owner = step.kind == SK_RECORD_EPHEMERAL ? txn->session : 0;
  return relink(ledger, path, *node, parent, 1);
}

/* Any other error is the host's to give. So is NOT_EMPTY: ZooKeeper goes on counting a closing
 * session's ephemerals among their parents' children. So is any error of a step without an action,
 * such as a check of the configuration's version. */
static bool needs_cause(int64_t error) {
  return error == 0 || error == SK_ZK_NO_NODE || error == SK_ZK_NODE_EXISTS ||
         error == SK_ZK_BAD_VERSION || error == SK_ZK_EPHEMERAL_PARENT;
}

sk_error sk_steps_execute(sk_ledger *ledger, sk_bytes steps, sk_block *claim) {
  const sk_txn txn = ledger->txn;
  sk_block success = *claim;
  bool agreed = true;
  for (uint32_t i = 0; steps.size > 0 && (!txn.error || i <= txn.failing); i++) {
    const int64_t claimed = i == txn.failing ? txn.error : 0;
    sk_step step;
    sk_bytes path;
    sk_record node;
    int32_t error = 0;
    SK_TRY(SK_TAKE(&steps, step));
    SK_TRY(sk_take_sized(&steps, &path));
    SK_TRY(execute(ledger, step, path, &node, &error));
    agreed &= error == claimed || !needs_cause(claimed) || !step.action;
    const sk_facts facts = sk_index_facts(node, step.shows);
    success = SK_MAC(&ledger->keys->history, success, facts);
  }
  SK_ENSURE(txn.error ? txn.failing < txn.told : agreed, SK_E_LEDGER_EFFECT);
  /* A failure is final even without a cause. But no reply then fits its voucher. */
  *claim = !txn.error ? success : agreed ? *claim : SK_START(0);
  for (uint32_t i = 0; txn.error && i < txn.told; i++) {
    sk_facts facts = {.error = i < txn.failing ? 0 : i > txn.failing ? SK_ZK_NOT_TRIED : txn.error};
    *claim = SK_MAC(&ledger->keys->history, *claim, facts);
  }
  sk_buffer_truncate(&ledger->effects, txn.error ? 0 : ledger->effects.size);
  return sk_index_undo(ledger);
}

sk_error sk_steps_expire(sk_ledger *ledger, sk_bytes paths) {
  const int64_t owner = ledger->txn.session;
  while (paths.size > 0) {
    sk_bytes path;
    sk_block above;
    SK_TRY(sk_take_sized(&paths, &path));
    sk_record node = sk_index_get(ledger, sk_node_id(ledger->keys, path, &above));
    SK_ENSURE(
        node.count == 0 && (owner ? node.stat.owner == owner : node.kind == SK_RECORD_EXPIRING),
        SK_E_LEDGER_EFFECT);
    SK_TRY(sk_versions_retire(ledger, path, node, sk_versions_of(ledger, node.id).kind));
    SK_TRY(relink(ledger, path, node, sk_index_get(ledger, above), -1));
  }
  sk_record session = sk_index_get(ledger, SK_SESSION_ID(ledger->keys, owner));
  SK_ENSURE(session.count == 0, SK_E_LEDGER_EFFECT);
  return sk_index_put(ledger, (sk_record){session.id});
}
