/* The one table of ZooKeeper's operations: their records, and which fields need translating. */
#pragma once

#include "zookeeper.jute.h"

enum {
  SK_OP_ERROR = -1, /* as a request, one that ZooKeeper answers with UNIMPLEMENTED */
  SK_OP_CREATE = 1,
  SK_OP_GET_DATA = 4,
  SK_OP_SET_ACL = 7,
  SK_OP_GET_CHILDREN = 8,
  SK_OP_SYNC = 9,
  SK_OP_PING = 11,
  SK_OP_GET_CHILDREN2 = 12,
  SK_OP_CHECK = 13,
  SK_OP_MULTI = 14,
  SK_OP_CREATE2 = 15,
  SK_OP_CREATE_CONTAINER = 19,
  SK_OP_CREATE_TTL = 21,
  SK_OP_SASL = 102,
  SK_OP_CLOSE = -11,
};

/* What a field holds. A field that the table does not list is a number or a flag, or is clear by
 * design: session passwords, SASL tokens and the server lists of reconfig. */
typedef enum {
  SK_NOTHING,
  /* in requests and replies */
  SK_DATA,
  SK_ACLS,
  SK_CONNECT, /* a whole connect request, or the reply to it */
  /* in requests */
  SK_CREATE_MODE, /* listed before the path, whose last name it can make pending */
  SK_PATH,        /* the node that the operation is about */
  SK_CONFIG,      /* no field: the operation is about /zookeeper/config */
  SK_VERSION,
  SK_TTL,
  SK_PREFIX,
  SK_WATCHES,
  SK_CREDENTIALS, /* a whole AuthPacket */
  /* in replies */
  SK_SAME_PATH, /* the request's path, with its number if it was sequential */
  SK_EVENT_PATH,
  SK_STAT,
  SK_CHILDREN,
  SK_EPHEMERALS,
  SK_IDENTITIES,
  SK_TOTAL,
} sk_content;

typedef struct {
  int (*read)(struct iarchive *in, void *record); /* NULL for a message without a body */
  int (*write)(struct oarchive *out, void *record);
  size_t size;
  struct {
    sk_content content;
    size_t offset;
  } fields[6]; /* up to the first SK_NOTHING */
} sk_shape;

enum { SK_ALONE = 1, SK_IN_MULTI = 2, SK_HAS_PARTS = 4 };
/* In a verified deployment the reply to a read or a write needs a voucher, and a write has an
 * intent. setACL counts as a read, since the ledger knows all of its Stat that does not change. */
enum { SK_READS = 8, SK_WRITES = 16, SK_GIVES_STAT = 32 };
/* A read that fails exactly when a check of its node would. */
enum { SK_LIKE_CHECK = 64 };

typedef struct {
  int32_t opcode;
  unsigned traits;
  uint32_t rights; /* that it needs on its node, any one of them; 0 if it has no node */
  sk_shape request;
  sk_shape reply;
} sk_operation;

/* The operation with `opcode` and `trait`, or NULL. */
const sk_operation *sk_operation_find(int32_t opcode, unsigned trait);

extern const sk_operation sk_connect;
extern const sk_shape sk_event;
extern const sk_shape sk_multi_error;
