/* One request or reply on its way through: parsed, translated field by field, and rebuilt. */
#pragma once

#include "session.h"

/* ZooKeeper's codes and xids that the enclave itself uses. */
enum {
  SK_ZK_DATA_INCONSISTENCY = -3,
  SK_ZK_BAD_ARGUMENTS = -8,
  SK_ZK_NO_AUTH = -102,
  SK_XID_EVENT = -1,
  SK_XID_PING = -2,
};

typedef struct {
  sk_session *session;
  const sk_bundle *bundle;
  sk_keys *keys;
  sk_arena *arena;
  sk_buffer *scratch;
  sk_buffer *payload;
  struct iarchive in;
  struct oarchive out;
  /* In a verified deployment: */
  sk_buffer *steps; /* of a request's intent */
  sk_buffer *note;  /* its hash, and its sized ciphertext; or empty */
  bool recorded;    /* the request has gone out as a write that logs it, and must now go itself */
  sk_bytes path;    /* the stored one of the operation that is being translated */
  sk_bytes voucher; /* what came in front of a reply, with its anchors */
} sk_message;

/* Replaces the value of a field, which belongs to `request` or to its reply. */
typedef sk_error sk_translator(sk_message *message, sk_pending *request, sk_content content,
                               void *field);

/* Reads a record, translates its fields, and only then writes it. */
SK_RESULT sk_message_record(sk_message *message, const sk_shape *shape, sk_translator *translate,
                            sk_pending *request);

/* The same for the session's first request or reply. Only a verified deployment calls `open`. */
SK_RESULT sk_message_connect(sk_message *message, const sk_shape *shape, sk_translator *open);

/* The zxid in the second half of a session's password; 0 if it has none. */
uint64_t sk_password_birth(sk_bytes password);

/* Whether the policy in force lets the client see `node`, which is at the plaintext `path`. */
bool sk_message_sees(const sk_message *message, const sk_node *node, sk_bytes path);
/* Fails with SK_E_DENIED unless it allows all that `request` asks, if that is about a node. */
SK_RESULT sk_message_permit(const sk_message *message, const sk_pending *request);

/* Whether the policy gives the node of `request` that mark, such as SK_MARK_LOG. */
bool sk_message_marked(const sk_message *message, const sk_pending *request, uint32_t mark);
/* For a reply that is about to show `content`. The host can hold a read back until a bundle brings
 * new keys, and a policy that forbids or logs it. */
SK_RESULT sk_message_permit_again(const sk_message *message, const sk_pending *request,
                                  sk_content content);

/* An emptied buffer to build a field's new value in. */
sk_buffer *sk_message_scratch(sk_message *message);
/* The same for the one payload of a record, which stays there until the record is written. */
sk_buffer *sk_message_payload(sk_message *message);
/* Replaces `*string` with a copy of `value` that lasts as long as the message. Null stays null. */
SK_RESULT sk_message_replace(sk_message *message, sk_bytes *string, sk_bytes value);

/* Tells the host of an error that does not end the session. */
SK_RESULT sk_message_notice(sk_message *message, sk_error error);

/* From the client to ZooKeeper (request.c). Only what was parsed and rebuilt goes out. */
SK_RESULT sk_request_translate(sk_message *message);
/* From ZooKeeper to the client (reply.c). Writes nothing for an event that it may not see. */
SK_RESULT sk_reply_translate(sk_message *message);
