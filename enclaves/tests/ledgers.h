/* A ledger outside an enclave, the bytes that it takes, and a session that it vouches to. */
#pragma once

#include "check.h"
#include "golden_history.h"
#include "ledger.h"

/* The id of the session that these helpers open, and the level of their bundle. */
enum { TEST_SESSION = 5, TEST_LEVEL = 2 };

/* The golden bundle, with the golden keys of a history and three witnesses. It lasts for good. */
sk_bundle *verified_bundle(void);

/* There is one ledger, and each of these three starts it afresh. This one waits for records. */
sk_ledger *empty_ledger(void);
/* It has resumed from GOLDEN_ERA, with only a root. */
sk_ledger *running_ledger(void);
/* It has then opened TEST_SESSION, at point 1. */
sk_ledger *opened_ledger(void);

/* Handles one frame, and drops the answer. */
sk_error tell(sk_ledger *ledger, sk_frame_type type, sk_bytes body);
/* The answer to a frame that the ledger must accept. */
sk_bytes answer_to(sk_ledger *ledger, sk_frame_type type, sk_bytes body);
/* The voucher for a read that shows this much of one node. */
sk_bytes voucher_for(sk_ledger *ledger, uint32_t shows, const char *path);

sk_record node_at(sk_ledger *ledger, const char *path);
/* The record of its versions. */
sk_record list_at(sk_ledger *ledger, const char *path);
sk_record session_in(sk_ledger *ledger);

/* The ledger's sum, had it not counted the last write of TEST_SESSION. */
sk_block sum_but_for_last_write(sk_ledger *ledger);

/* Each result is valid until the test ends. */
sk_bytes sized(sk_bytes bytes);
sk_bytes field_of(uint32_t tag, sk_bytes value);
sk_bytes record_of(sk_record record, sk_bytes name);
sk_bytes seal_of(sk_ledger *ledger, sk_checkpoint checkpoint);
sk_bytes step_of(sk_step step, const char *path);
sk_bytes intent_of(sk_intent head, sk_bytes steps);
/* The next write of TEST_SESSION. */
sk_bytes next_intent(sk_ledger *ledger, sk_bytes steps);
/* The same with a note, which no ledger reads. */
sk_bytes next_noted_intent(sk_ledger *ledger, uint32_t type, sk_bytes steps);
/* The owner's order for one path; or, if that is empty, for all. */
sk_bytes forget_intent(int64_t zxid, const char *path);
/* The ledger's next entry, of TEST_SESSION. `outcome` has only the fields of a failure, if any. */
sk_bytes next_entry(const sk_ledger *ledger, sk_txn outcome, sk_bytes intent);

/* The intent at the end of a write, as the host gets that. */
sk_bytes intent_behind(sk_bytes request);
/* The voucher in the answer to an entry, and the effects. */
sk_bytes voucher_in(sk_bytes applied);
sk_bytes effects_in(sk_bytes applied);
/* Takes the next effect on a list of versions, if there is one. */
bool next_change(sk_bytes *effects, sk_change *change, sk_bytes *path);
/* `voucher`, followed by all three witnesses' anchors of its end. */
sk_bytes anchored(sk_bytes voucher);
/* A message() as the host sends it, with `proof` in front. */
sk_bytes proved(sk_bytes proof, sk_bytes reply);

/* TEST_SESSION, which a running_ledger() has just opened. The caller frees it. As for older
 * clients, the reply to its connect request has no read-only flag. */
sk_session verified_session(sk_ledger *ledger);
/* Sends a message() from the client. Returns the intent that the host gets with it, if any. */
sk_bytes intent_for(sk_session *session, sk_bytes request);
/* Sends a message from the host. */
sk_error deliver(sk_session *session, sk_bytes reply, sk_buffer *to_client);
