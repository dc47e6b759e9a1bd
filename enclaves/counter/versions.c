/* The lists of replaced values, for paths that the policy marks `keep`. They outlast their nodes.
 */
#include "ledger.h"

/* Its id is as secret as the node's, and in the same bucket. */
sk_record sk_versions_of(sk_ledger *ledger, sk_block node) {
  node.bytes[SK_BLOCK_SIZE - 1] ^= 1;
  return sk_index_get(ledger, node);
}

static SK_RESULT put(sk_ledger *ledger, sk_bytes path, sk_record list, sk_change change) {
  change.after = list.versions;
  change.kind = list.kind;
  SK_TRY(sk_buffer_append_u32(&ledger->effects, SK_EFFECT_VERSIONS));
  SK_TRY(sk_buffer_append_u32(&ledger->effects, (uint32_t)(sizeof change + path.size)));
  SK_TRY(sk_buffer_append(&ledger->effects, SK_STRUCT(change)));
  SK_TRY(sk_buffer_append(&ledger->effects, path));
  return sk_index_put(ledger, list);
}

sk_error sk_versions_retire(sk_ledger *ledger, sk_bytes path, sk_record node, bool kept) {
  const int64_t zxid = ledger->txn.zxid;
  sk_record list = sk_versions_of(ledger, node.id);
  sk_change change = {list.versions, .kept = kept};
  /* What one multi writes and replaces again is no version, since nobody could read it. */
  bool adds = node.stat.length > 0 && node.stat.mzxid != zxid;
  if (list.kind ? !adds : !kept) {
    return SK_OK;
  }
  list.versions.since = list.kind ? list.versions.since : zxid - 1;
  list.kind = SK_RECORD_VERSIONS;
  if (adds) {
    change.added = (sk_version){node.nonce, node.stat, zxid};
    SK_TRY(sk_versions_add(&list.versions, change.added));
  }
  return put(ledger, path, list, change);
}

/* A node that can expire keeps even an empty list, since no intent will say that it is kept. */
static SK_RESULT forget(sk_ledger *ledger, int64_t zxid, sk_bytes path) {
  sk_block parent;
  const sk_record node = sk_index_get(ledger, sk_node_id(ledger->keys, path, &parent));
  sk_record list = sk_versions_of(ledger, node.id);
  const sk_change change = {list.versions};
  list.versions.since = zxid > list.versions.since ? zxid : list.versions.since;
  bool goes = list.versions.last <= zxid && node.kind <= SK_RECORD_PLAIN;
  return list.kind ? put(ledger, path, goes ? (sk_record){list.id} : list, change) : SK_OK;
}

sk_error sk_versions_forget(sk_ledger *ledger, int64_t zxid, sk_bytes path, sk_bytes paths) {
  SK_ENSURE(path.size == 0 || paths.size == 0, SK_E_LEDGER_EFFECT);
  SK_TRY(path.size > 0 ? forget(ledger, zxid, path) : SK_OK);
  while (paths.size > 0) {
    SK_TRY(sk_take_sized(&paths, &path));
    SK_TRY(forget(ledger, zxid, path));
  }
  return SK_OK;
}
