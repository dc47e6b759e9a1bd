/* A client, its session under a bundle with marks, and an honest host with a ledger. */
#pragma once

#include "ledgers.h"
#include "tables.h"
#include "verified.h"

enum { OP_DELETE = 2, OP_EXISTS = 3, OP_SET_DATA = 5, OP_GET_ACL = 6, OP_MULTI_READ = 22 };
enum { OP_COUNT_CHILDREN = 104, OP_ADD_WATCH = 106 };

/* Every request here has this xid, and the write that logs one has the other. */
enum { XID = 1, LOG_XID = INT32_MIN + XID };

/* For message(): the header of a multi's part, and the values of the last one. */
#define PART "ibi"
#define END -1, 1, -1

#define SUCCESS ((sk_txn){0})

/* What the host keeps of one entry. */
typedef struct {
  sk_checkpoint before;
  int64_t zxid;
  sk_bytes intent, entry, effects;
  sk_bytes value; /* as it is stored, if put_value() has written one */
} archived;

typedef struct {
  sk_ledger *ledger;
  sk_bundle *bundle;
  sk_session session;
  sk_bytes heard; /* what the client got of the host's last message */
  archived archive[16];
  size_t count;
} scene;

/* The verified bundle under another serial, with each table that is not NO_TABLE. */
sk_bundle *marked_bundle(uint8_t serial, sk_bytes policy, sk_bytes marks);

/* The session has opened at point 1, with zxid 1. Its client is writer_of('a', "alice"). */
scene scene_with(sk_bytes policy, sk_bytes marks);
void scene_free(scene *at);
/* Declares `at`, which points to a scene. */
#define SCENE(policy, marks)                                       \
  SK_CLEANUP(scene_free) scene staged = scene_with(policy, marks); \
  scene *const at = &staged

/* The owner provisions another bundle. */
void provision(scene *at, sk_bytes policy, sk_bytes marks);

/* A client whose key's hash has only the byte `key`. */
sk_bytes writer_of(char key, const char *subject);
void become(scene *at, sk_bytes writer);

/* Each result is valid until the test ends. */
const char *stored(const char *path);
sk_bytes stat_bytes(sk_stat stat);
/* A message() without its length. */
sk_bytes body_of(sk_bytes whole);
/* The reply to XID that has no error. */
sk_bytes reply_with(sk_bytes body);
sk_bytes get_data(const char *path);

/* Sends a message() from the client, and returns the messages that the host gets. */
sk_bytes to_host(scene *at, sk_bytes request);
/* Takes the first of them, without its length. */
sk_bytes take_message(sk_bytes *messages);
/* Has the ledger accept an entry, archives it, and returns its voucher with the anchors. */
sk_bytes commit_intent(scene *at, sk_txn outcome, sk_bytes intent);
/* Sends a message() from the host, with `proof` in front. */
sk_error from_host(scene *at, sk_bytes proof, sk_bytes reply);
/* Whether the client got just this error for XID. */
bool heard_error(const scene *at, int32_t code);

/* Each is a whole exchange, and returns the write's zxid. A value has a nonce of its own. */
int64_t put_value(scene *at, const char *path, const char *value);
int64_t delete_node(scene *at, const char *path);
/* Commits and answers the write that logs a request. Returns what follows it in `sent`. */
sk_bytes commit_log(scene *at, sk_bytes sent);
/* The error of a request that the enclave refuses with only a ping to the host; or else 0. */
int32_t refusal_of(scene *at, sk_bytes request);

/* An intent with a note, which is decrypted and fits its hash. */
typedef struct {
  sk_intent head;
  sk_bytes plain; /* the whole note */
  sk_bytes salt, writer, deeds;
  uint32_t kind;
  sk_bytes steps;
} noted;

noted noted_in(sk_bytes intent);
/* One deed as a note has it. `payload` may be NULL. */
sk_bytes deed_of(sk_deed deed, const char *path, const char *payload);
