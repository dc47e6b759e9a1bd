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
