/*
 * The ledger of a verified deployment: it executes each committed write again, and vouches for what
 * its index then holds. ledger.c has its frames, steps.c the operations, versions.c the lists of
 * old values, and index.c the records.
 */
#pragma once

#include "boundary/frame.h"
#include "history/history.h"
#include "storage/sequence.h"

/* A node, a session, or a list of versions. The fields before `count` are sealed, and the others
 * follow from them. */
typedef struct {
  sk_block id, nonce;
  union {
    sk_stat stat;
    sk_versions versions;
    struct {
      uint64_t birth;         /* the zxid of its first open */
      uint64_t opened, heard; /* the point of its last open, and how many writes have cited that */
    } session;
  };
  uint32_t kind;
  uint32_t count; /* of descendants, or of ephemerals */
  sk_block members;
  uint64_t changed; /* the sealed fields are the same since this point */
} sk_record;

typedef struct sk_slot {
  struct sk_slot *next;
  sk_record record;
} sk_slot;

typedef struct {
  sk_block incarnation;
  uint64_t size, floor;
  int64_t zxid;
  uint8_t head[SK_HASH_SIZE];
} sk_checkpoint;

/* What the host says of a committed transaction. */
typedef struct {
  int64_t zxid, time, session;
  int64_t error;    /* 0 if it succeeded */
  uint32_t failing; /* the step that has the error */
  uint32_t told;    /* how many errors the reply has: one, or one for each part of a multi */
} sk_txn;

/* All zeros is a ledger that waits for its records. The caller sets `keys` before each use. */
typedef struct {
  sk_keys *keys;
  enum { SK_LOADING, SK_RUNNING, SK_HALTED } phase;
  sk_checkpoint now; /* with the transaction that is being executed */
  sk_txn txn;
  sk_buffer undo;    /* while that is one that failed: the records that it has replaced */
  sk_buffer effects; /* of that transaction so far */
  bool noted;        /* whether its intent has a note */
  sk_block sum;      /* the XOR of a MAC of each record's sealed fields */
  sk_slot *buckets[1 << 20];
} sk_ledger;

/* Acts on a frame from SK_FRAME_RECORDS on. Any failure but that of a VOUCH halts the ledger. */
SK_RESULT sk_ledger_handle(sk_ledger *ledger, sk_frame frame, sk_buffer *answer);

/* With this, a later incarnation can start from `checkpoint` and an index like this one's. */
sk_block sk_ledger_seal(sk_ledger *ledger, sk_checkpoint checkpoint);

/* Executes the steps of an intent, or only tries them if the transaction has failed. It chains the
 * facts of the reply to `claim`. */
SK_RESULT sk_steps_execute(sk_ledger *ledger, sk_bytes steps, sk_block *claim);
/* Deletes the ephemerals of the transaction's session and ends it; or, without a session, deletes
 * containers and TTL nodes. Each path comes after its length. */
SK_RESULT sk_steps_expire(sk_ledger *ledger, sk_bytes paths);

/* The list of a path's versions, which is absent unless a write has said to keep them. */
sk_record sk_versions_of(sk_ledger *ledger, sk_block node);
/* Call it before `node` changes. A list that exists gets the old value, `kept` or not. */
SK_RESULT sk_versions_retire(sk_ledger *ledger, sk_bytes path, sk_record node, bool kept);
/* Follows the owner's order for `path`; or, if that is empty, for the host's sized `paths`. */
SK_RESULT sk_versions_forget(sk_ledger *ledger, int64_t zxid, sk_bytes path, sk_bytes paths);

/* What is absent has only its id, and putting such a record removes one. */
sk_record sk_index_get(sk_ledger *ledger, sk_block id);
SK_RESULT sk_index_put(sk_ledger *ledger, sk_record record);
/* Adds (1) or removes (-1) a node, and tells its ancestors and its session. No Stat changes. */
SK_RESULT sk_index_link(sk_ledger *ledger, sk_bytes path, sk_record node, int32_t change);
/* Takes back all that a failed transaction has put. */
SK_RESULT sk_index_undo(sk_ledger *ledger);
sk_facts sk_index_facts(sk_record record, uint32_t shows);
