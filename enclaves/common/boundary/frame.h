/* What crosses the enclave boundary: frames of type 4 | handle 4 | length 4 | body. */
#pragma once

#include "base/bytes.h"

enum { SK_FRAME_HEADER_SIZE = 12 };

typedef enum {
  /* To either enclave. Each is answered by DONE or FAILED with the same handle. */
  SK_FRAME_CHALLENGE = 1, /* see sk_provision_answer */
  SK_FRAME_INSTALL = 2,   /* see sk_provision_accept; DONE has the sealed bundle */
  SK_FRAME_LOAD = 3,      /* a sealed bundle */
  /* To the counter enclave. */
  SK_FRAME_NUMBER = 4, /* number 4 | length 4 | path | payload; DONE has all but the number */
  /* To the entry enclave. The handle names a connection, which FAILED ends. */
  SK_FRAME_OPEN = 5,  /* time 8 | if verified, see sk_voucher_greet | see sk_session_init */
  SK_FRAME_CLOSE = 6, /* empty */
  /* To and from the entry enclave: pieces of a connection's two byte streams. */
  SK_FRAME_TLS = 7,       /* the client's side */
  SK_FRAME_ZOOKEEPER = 8, /* ZooKeeper's side */
  /* From an enclave. */
  SK_FRAME_DONE = 9,
  SK_FRAME_FAILED = 10,      /* "NAME: text" of an sk_error */
  SK_FRAME_NOTICE = 11,      /* the same, for an error that the connection survives */
  SK_FRAME_ESTABLISHED = 12, /* the client's verified certificates, in DER */
  /* To the entry enclave, empty, and answered like LOAD: see sk_bundle_narrow. */
  SK_FRAME_NARROW = 13,
  /* To the counter enclave as a ledger, and answered like LOAD. First come RECORDS, then one
   * RESUME, and then the other two. docs/stored-format.md has their bytes. */
  SK_FRAME_RECORDS = 14, /* some of the index */
  SK_FRAME_RESUME = 15,  /* a checkpoint, and its seal; DONE has a secret for the replicas */
  SK_FRAME_APPLY = 16,   /* an entry; DONE has the checkpoint, two MACs, a voucher, effects */
  SK_FRAME_VOUCH = 17,   /* questions; DONE has a voucher */
} sk_frame_type;

typedef struct {
  uint32_t type;
  uint32_t handle;
  sk_bytes body;
} sk_frame;

/* "NAME: text" */
const char *sk_error_text(sk_error error);

SK_RESULT sk_frame_take(sk_bytes *input, sk_frame *frame);

/* Each appends a whole frame or nothing. Nothing else writes to the buffer that the host gets. */
SK_RESULT sk_frame_put(sk_buffer *out, sk_frame_type type, uint32_t handle, sk_bytes body);
SK_RESULT sk_frame_put_error(sk_buffer *out, sk_frame_type type, uint32_t handle, sk_error error);
