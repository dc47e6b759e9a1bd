#include "history.h"

sk_block sk_node_id(sk_keys *keys, sk_bytes stored_path, sk_block *parent) {
  sk_block id = SK_START(SK_FOR_NODE);
  /* The first name of every path is empty, and is the root's. */
  sk_bytes rest = sk_equal(stored_path, SK_LITERAL("/")) ? SK_LITERAL("") : stored_path;
  for (bool more = true; more;) {
    sk_bytes name;
    more = sk_take_until(&rest, '/', &name);
    *parent = id;
    id = sk_cmac_chain(&keys->history, id, name);
  }
  return id;
}

sk_error sk_versions_add(sk_versions *list, sk_version version) {
  struct {
    sk_versions list;
    sk_version version;
  } link = {*list, version};
  link.list.since = 0; /* forgetting leaves the chain as it is */
  list->last = version.replaced;
  return sk_sha256_public(SK_STRUCT(link), list->chain);
}
