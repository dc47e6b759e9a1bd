/*
 * One client's ZooKeeper protocol, without TLS or I/O: plaintext in and ciphertext out, and back.
 * Any error ends the session. What was appended to `out` before the error is whole, and is sent.
 */
#pragma once

#include <mbedtls/md.h>

#include "pending.h"
#include "provisioning/bundle.h"
#include "recent.h"

typedef enum {
  SK_PHASE_NEW,
  SK_PHASE_COMMAND,    /* a four-letter word went out, and ZooKeeper's answer is plain text */
  SK_PHASE_CONNECTING, /* the connect request went out */
  SK_PHASE_CONNECTED,
} sk_phase;

/* Where a connection stands in a verified history. */
typedef struct {
  sk_span greeting;         /* its ledger, and how far that was before the TLS handshake */
  sk_block open, session;   /* the MAC of its open, and its session's id in the index */
  uint64_t opened;          /* the open's point; 0 until that is witnessed */
  uint64_t position;        /* the latest point that it has seen, which is witnessed */
  uint64_t written;         /* how many intents it has made since */
  uint64_t asked, answered; /* the turns of the replies that need a voucher */
  uint64_t muted;           /* the turn of a request whose entry in the access log has failed */
} sk_progress;

typedef struct {
  sk_phase phase;
  sk_progress progress;
  uint32_t request_max;
  const mbedtls_md_info_t *digest_algorithm;
  sk_buffer host_super_digest;
  sk_client client;
  sk_memo memo; /* a connection ends before its name key changes */
  sk_recent recent;
  uint64_t bound_serial; /* of the bundle that `client` and `recent` belong to */
  sk_queue pending;
  sk_buffer from_client; /* the caller appends what arrives to these two */
  sk_buffer from_host;
  sk_buffer notices; /* errors that the session survived, a byte each; the caller empties it */
} sk_session;

/* `settings` is jute.maxbuffer 4 | length 4 | the digest algorithm's name and a NUL | superDigest.
 */
SK_RESULT sk_session_init(sk_session *session, sk_bytes settings);
void sk_session_free(sk_session *session);

/* Each translates the whole messages that have arrived from its side. */
SK_RESULT sk_session_requests(sk_session *session, sk_bundle *bundle, sk_buffer *out);
SK_RESULT sk_session_replies(sk_session *session, sk_bundle *bundle, sk_buffer *out);
