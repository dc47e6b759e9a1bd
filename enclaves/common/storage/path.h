/*
 * Paths, name by name. Any byte string is a path here: one that ZooKeeper would refuse becomes a
 * ciphertext that it refuses in the same way, so that ZooKeeper picks the error.
 */
#pragma once

#include "name.h"

/* Where in the tree a node lies, as far as that changes how it is stored. */
typedef enum {
  SK_PLACE_ROOT,
  SK_PLACE_ORDINARY,
  SK_PLACE_ZOOKEEPER,   /* /zookeeper */
  SK_PLACE_CONFIG,      /* /zookeeper/config */
  SK_PLACE_QUOTA,       /* /zookeeper/quota */
  SK_PLACE_MIRROR,      /* below it: the mirror of a real path */
  SK_PLACE_QUOTA_VALUE, /* zookeeper_limits or zookeeper_stats at the end of a mirror */
  SK_PLACE_RESERVED,    /* /zookeeper/securekeeper and below */
} sk_place;

typedef struct {
  sk_block siv;
  sk_place place;
  bool pending; /* the last name is a prefix that waits for its number */
  bool invalid; /* some name on the way is one that ZooKeeper refuses */
} sk_node;

/* Whether ZooKeeper makes the node itself, without data. */
bool sk_path_is_built_in(const sk_node *node);

/* Each appends to `out`, and says in `node` what the path leads to. `sequential` makes the last
 * name a pending one. Decrypting accepts only what encrypting produces, and otherwise fails with
 * SK_E_INTEGRITY. */
SK_RESULT sk_path_encrypt(sk_keys *keys, sk_bytes path, bool sequential, sk_buffer *out,
                          sk_node *node);
SK_RESULT sk_path_decrypt(sk_keys *keys, sk_bytes stored, bool sequential, sk_buffer *out,
                          sk_node *node);

/* One name of a listing. `node` comes in as the parent and goes out as the child. */
SK_RESULT sk_path_decrypt_child(sk_keys *keys, sk_bytes stored, sk_buffer *out, sk_node *node);
/* The same for one of `siblings`, which have been decrypted under that parent. */
SK_RESULT sk_path_decrypt_sibling(sk_keys *keys, const sk_siblings *siblings, size_t index,
                                  sk_buffer *out, sk_node *node);
