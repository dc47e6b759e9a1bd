/*
 * Any request from a client of a verified deployment. No client can halt a ledger: if the request
 * has an intent and ZooKeeper fails it, the ledger takes that entry, and no node changes.
 */
#include "dialogues.h"
#include "fuzzer.h"
#include "ledgers.h"

void fuzz(sk_bytes input) {
  sk_ledger *ledger = running_ledger();
  SK_CLEANUP(sk_session_free) sk_session session = verified_session(ledger);
  sk_buffer *out = test_buffer();
  const sk_block sum = ledger->sum;
  CHECK_OK(sk_buffer_append_sized(&session.from_client, input));
  const sk_error ended = sk_session_requests(&session, verified_bundle(), out);
  if (session.progress.written > 0) {
    CHECK_OK(ended);
    const sk_txn after_every_step = {.error = -8, .failing = 255, .told = 256};
    const sk_bytes intent = intent_behind(sk_buffer_from(out, 0));
    CHECK_OK(tell(ledger, SK_FRAME_APPLY, next_entry(ledger, after_every_step, intent)));
    CHECK(sk_block_equal(&sum, sum_but_for_last_write(ledger).bytes));
  }
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  for (size_t i = 0; dialogue_at(i).request.size > 0; i++) {
    const sk_bytes request = dialogue_at(i).request;
    add((sk_bytes){request.data + 4, request.size - 4});
  }
}
