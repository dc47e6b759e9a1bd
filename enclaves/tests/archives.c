#include "archives.h"

const archived *archived_at(const scene *at, int64_t zxid) {
  static const archived NONE;
  for (size_t i = 0; i < at->count; i++) {
    if (at->archive[i].zxid == zxid) {
      return &at->archive[i];
    }
  }
  return &NONE;
}

sk_bytes inquiry_of(int64_t zxid, const char *stored_path) {
  const sk_bytes start = body_of(get_data("/zookeeper/securekeeper"));
  return sized(joined(start, joined(SK_STRUCT(zxid), text(stored_path))));
}

sk_bytes list_request(int32_t opcode, const char *path) {
  const sk_bytes whole = joined(text(VERSIONS "list"), joined(text(path), hex("00")));
  return message("iisb", XID, opcode, (const char *)whole.data, 0);
}

versions_answer versions_of(const scene *at, const char *path, int64_t wanted) {
  const char *name = stored(path);
  const sk_record node = node_at(at->ledger, name);
  const sk_versions list = list_at(at->ledger, name).versions;
  const uint32_t shows = SK_SHOWS_VERSIONS | SK_SHOWS_DATA | SK_SHOWS_STAT;
  versions_answer answer = {archived_at(at, wanted)->value,
                            {node.nonce, node.stat},
                            list,
                            .proof = anchored(voucher_for(at->ledger, shows, name))};
  for (size_t i = 0; i < at->count; i++) {
    sk_change change;
    for (sk_bytes rest = at->archive[i].effects, of; next_change(&rest, &change, &of);) {
      const int64_t replaced = change.added.replaced;
      if (sk_equal(of, text(name)) && list.last && replaced > list.since && replaced > wanted) {
        CHECK(answer.count < SK_COUNT(answer.added));
        answer.base = answer.count == 0 ? change.before : answer.base;
        answer.added[answer.count++] = change.added;
      }
    }
  }
  answer.base.since = list.since;
  return answer;
}

sk_bytes versions_reply(const versions_answer *answer) {
  const sk_bytes added = {(const uint8_t *)answer->added, answer->count * sizeof(sk_version)};
  return reply_with(joined(joined(sized(answer->value), SK_STRUCT(answer->now)),
                           joined(SK_STRUCT(answer->base), added)));
}

sk_bytes receipt_reply(const archived *write, uint32_t acls) {
  return reply_with(joined(field_of(acls, joined(write->entry, write->effects)),
                           joined(SK_ARRAY(write->before.head), text(INCLUSION_PROOF))));
}
