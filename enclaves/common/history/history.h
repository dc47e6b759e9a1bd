/*
 * What the entry enclave, the ledger and the witnesses tell each other in a verified deployment.
 * docs/ledger.md explains the protocol. Each structure crosses as it lies in memory: little-endian,
 * and without padding.
 */
#pragma once

#include "storage/payload.h"

/* Every MAC here is a chain of sk_cmac_chain. Its first state says what it is for. */
enum { SK_FOR_NODE = 1, SK_FOR_SESSION = 2, SK_FOR_INDEX = 3, SK_FOR_SEAL = 4 };
enum { SK_FOR_INTENT = 5, SK_FOR_READ = 6, SK_FOR_CHECKPOINT = 7, SK_FOR_ANCHOR = 8 };
enum { SK_FOR_SALT = 9, SK_FOR_REPLICAS = 10 };
#define SK_START(...) ((sk_block){{__VA_ARGS__}})
#define SK_MAC(key, state, value) sk_cmac_chain((key), (state), SK_STRUCT(value))

/* ZooKeeper's errors that follow from the tree. */
enum { SK_ZK_NO_NODE = -101, SK_ZK_BAD_VERSION = -103, SK_ZK_EPHEMERAL_PARENT = -108 };
enum { SK_ZK_NODE_EXISTS = -110, SK_ZK_NOT_EMPTY = -111, SK_ZK_NOT_TRIED = -2 };

/* An intent is this head, its steps, and a MAC. An open has 16 random bytes in place of steps. */
enum { SK_INTENT_WRITE = 1, SK_INTENT_START = 2, SK_INTENT_RESUME = 3, SK_INTENT_FLOOR = 4 };
/* Two more kinds of write, which have a note's hash and the sized, encrypted note before their
 * steps. The request that follows a READ is answered at that intent's point. */
enum { SK_INTENT_NOTED = 5, SK_INTENT_READ = 6 };
/* The owner's order to forget the versions that were replaced up to the zxid `cited`: those of the
 * stored path that follows, or else of all. */
enum { SK_INTENT_FORGET = 7 };
typedef struct {
  uint32_t type;
  uint32_t level; /* of the bundle that made it; or the new floor */
  uint64_t cited; /* WRITE: the point of its connection's open. RESUME: its session's birth. */
  uint64_t
      number; /* WRITE: how many its connection has made before. RESUME: its greeting's point. */
} sk_intent;

/* What the index has under an id; 0 is nothing. Containers and TTL nodes are EXPIRING. */
enum {
  SK_RECORD_PLAIN = 1,
  SK_RECORD_EPHEMERAL = 2,
  SK_RECORD_EXPIRING = 3,
  SK_RECORD_SESSION = 4,
  SK_RECORD_VERSIONS = 5
};

/* One operation of an intent. Its stored path follows it, after a length. */
typedef struct {
  /* The right that it needs, such as SK_RIGHT_CREATE, or 0 if it does nothing. With SK_MARK_KEEP if
   * the policy keeps that path's versions. */
  uint8_t action;
  uint8_t kind, sequential; /* of a new node */
  uint8_t shows;            /* if it succeeds */
  uint32_t version, length;
  uint8_t nonce[SK_XAES_NONCE_SIZE];
} sk_step;

/* A Stat as ZooKeeper sends it, without the version of the ACL. A quota value's length is 0. */
typedef struct {
  int64_t czxid, mzxid, pzxid, ctime, mtime, owner;
  uint32_t version, cversion, length, children;
} sk_stat;

/* What the reply to one operation tells its client. Whatever it does not show is zero. */
enum { SK_SHOWS_SUCCESS = 1, SK_SHOWS_STAT = 2, SK_SHOWS_DATA = 4, SK_SHOWS_MEMBERS = 8 };
enum { SK_SHOWS_COUNT = 16, SK_SHOWS_SESSION = 32, SK_SHOWS_VERSIONS = 64 };
typedef struct {
  sk_block id;
  sk_block nonce;   /* the start of the payload's, which is enough to name it */
  sk_block members; /* the XOR of the ids of a node's children, or of a session's ephemerals */
  sk_stat stat;
  uint32_t count; /* of all descendants */
  uint32_t shows;
  int64_t error;
} sk_facts;

/* A voucher is a span and a MAC. The MAC's chain starts with the intent, or with SK_FOR_READ, and
 * then takes in the facts of each operation. */
typedef struct {
  sk_block incarnation;
  uint64_t from, to; /* the points through which the facts hold */
  uint64_t floor;    /* at `to` */
} sk_span;

/* A value that a node has had. */
typedef struct {
  sk_block nonce;
  sk_stat stat;
  int64_t replaced; /* the zxid that overwrote or deleted it */
} sk_version;

/* Stands for the list of a path's replaced versions, which only the hosts' archives hold. */
typedef struct {
  uint8_t chain[SK_HASH_SIZE];
  int64_t last;  /* when the newest of them was replaced */
  int64_t since; /* those that were replaced up to this zxid are forgotten */
} sk_versions;

/* What the ledger works out by itself follows the entry, as fields with these tags, and is hashed
 * with it. No tag can be taken for the length of a path. */
#define SK_EFFECT_NUMBER 0x80000001U   /* of a sequential node */
#define SK_EFFECT_VERSIONS 0x80000002U /* an sk_change, and the stored path */
typedef struct {
  sk_versions before, after;
  sk_version added; /* zeros if there is none */
  uint32_t kept;    /* whether the hosts are to keep that value */
  uint32_t kind;    /* of the list's record; 0 if that is gone */
} sk_change;

/* A note says who asked for what: salt 16 | kind 4 | sized writer | sized deeds | padding. */
enum { SK_NOTE_WRITE = 1, SK_NOTE_READ = 2, SK_NOTE_DENIED = 3 };
/* It is encrypted as a payload of this node, whose SIV no path has. */
#define SK_NOTE_NODE (&(const sk_node){.place = SK_PLACE_ORDINARY})

/* One operation in a note. Its sized plaintext path follows it. */
typedef struct {
  int32_t opcode;
  uint32_t sequential;
  int64_t inquiry; /* the zxid of a version or receipt that it asks for; -1 for a list; or 0 */
  uint8_t hash[SK_HASH_SIZE]; /* of its payload, if it has one */
} sk_deed;

_Static_assert(sizeof(sk_step) == 36 && sizeof(sk_facts) == 128 && sizeof(sk_change) == 192 &&
                   sizeof(sk_deed) == 48,
               "no padding");

SK_RESULT sk_versions_add(sk_versions *list, sk_version version);

/* Ids are MACs that never leave the enclaves. That makes the XOR of a set of them a hash of the
 * set. A node's id is its parent's, chained with its stored name. `parent` gets the parent's. */
sk_block sk_node_id(sk_keys *keys, sk_bytes stored_path, sk_block *parent);
#define SK_SESSION_ID(keys, session) SK_MAC(&(keys)->history, SK_START(SK_FOR_SESSION), session)
