/* The bytes of a verified history, which logs, snapshots and witnesses keep. */
#include "ledgers.h"

#define APP "/" GOLDEN_APP
#define CREATE_APP message("iissii", 1, 1, "/app", "secret", 0, 0)
#define NO_ANCHOR "000000000000000000000000000000000000000000000000"

static sk_bytes create_app(sk_ledger *ledger) {
  return answer_to(ledger, SK_FRAME_APPLY,
                   next_entry(ledger, (sk_txn){0}, hex(GOLDEN_CREATE_INTENT)));
}

TEST(golden_ids_of_a_node_and_a_session) {
  sk_ledger *ledger = empty_ledger();
  CHECK(sk_equal(SK_ARRAY(node_at(ledger, APP).id.bytes), hex(GOLDEN_APP_ID)));
  CHECK(sk_equal(SK_ARRAY(session_in(ledger).id.bytes), hex(GOLDEN_SESSION_ID)));
}

/* verified_session() compares the intent of the open. */
TEST(golden_intents_of_an_open_and_a_create) {
  SK_CLEANUP(sk_session_free) sk_session session = verified_session(running_ledger());
  CHECK(sk_equal(intent_for(&session, CREATE_APP), hex(GOLDEN_CREATE_INTENT)));
}

TEST(golden_checkpoint_with_its_seal_its_mac_and_a_voucher) {
  CHECK(sk_equal(create_app(opened_ledger()),
                 hex(GOLDEN_CHECKPOINT GOLDEN_SEAL GOLDEN_CHECKPOINT_MAC GOLDEN_CREATE_VOUCHER)));
}

TEST(golden_voucher_of_two_reads) {
  sk_ledger *ledger = opened_ledger();
  create_app(ledger);
  sk_bytes data_and_stat = joined(hex("00000007"), sized(text(APP)));
  sk_bytes children_and_count = joined(hex("00000019"), sized(text("")));
  CHECK(sk_equal(answer_to(ledger, SK_FRAME_VOUCH, joined(data_and_stat, children_and_count)),
                 hex(GOLDEN_READ_VOUCHER)));
}

TEST(golden_anchors_release_a_reply) {
  SK_CLEANUP(sk_session_free) sk_session session = verified_session(running_ledger());
  sk_buffer *out = test_buffer();
  sk_bytes proof = hex(GOLDEN_CREATE_VOUCHER GOLDEN_ANCHOR_0 NO_ANCHOR GOLDEN_ANCHOR_2);
  intent_for(&session, CREATE_APP);
  CHECK_OK(deliver(&session, proved(proof, message("ilis", 1, 0, APP)), out));
  CHECK(holds(out, message("ilis", 1, 0, "/app")));
}
