/* What a verified session asks of the ledger, and which replies it takes a voucher for. */
#include "ledgers.h"

enum { CREATE = 1, GET_DATA = 4, SET_DATA = 5, SET_ACL = 7, PING = 11, CHECK_VERSION = 13 };
enum { MULTI = 14, CREATE2 = 15, CREATE_CONTAINER = 19, CREATE_TTL = 21, MULTI_READ = 22 };

#define SESSION SK_CLEANUP(sk_session_free) sk_session session = verified_session(ledger)
#define PART "ibi"
#define END -1, 1, -1
#define LIMITS "/zookeeper/quota/app/zookeeper_limits"

static sk_step first_step(sk_bytes intent) {
  sk_intent head;
  sk_step step;
  CHECK_OK(SK_TAKE(&intent, head));
  CHECK_OK(SK_TAKE(&intent, step));
  return step;
}

static sk_bytes commit(sk_ledger *ledger, sk_txn outcome, sk_bytes intent) {
  sk_bytes applied = answer_to(ledger, SK_FRAME_APPLY, next_entry(ledger, outcome, intent));
  return anchored(voucher_in(applied));
}

TEST(the_kind_of_a_new_node_follows_from_its_opcode_and_its_mode) {
  const struct {
    int opcode, mode;
    uint8_t kind, sequential;
  } cases[] = {{CREATE, 0, SK_RECORD_PLAIN, 0},
               {CREATE, 1, SK_RECORD_EPHEMERAL, 0},
               {CREATE2, 2, SK_RECORD_PLAIN, 1},
               {CREATE2, 3, SK_RECORD_EPHEMERAL, 1},
               {CREATE, 4, SK_RECORD_PLAIN, 0},
               {CREATE_CONTAINER, 4, SK_RECORD_EXPIRING, 0},
               {CREATE_CONTAINER, 1, SK_RECORD_EXPIRING, 0},
               {CREATE_TTL, 1, SK_RECORD_EPHEMERAL, 0},
               {CREATE_TTL, 5, SK_RECORD_EXPIRING, 0},
               {CREATE_TTL, 6, SK_RECORD_EXPIRING, 1}};
  sk_ledger *ledger = running_ledger();
  SESSION;
  for (size_t i = 0; i < SK_COUNT(cases); i++) {
    sk_bytes request = message("iissiil", 1, cases[i].opcode, "/app", "", 0, cases[i].mode);
    const sk_step step = first_step(intent_for(&session, request));
    CHECK(step.kind == cases[i].kind && step.sequential == cases[i].sequential);
  }
}

TEST(in_a_multi_the_mode_alone_makes_a_container_and_its_reply_has_a_stat) {
  sk_ledger *ledger = running_ledger();
  SESSION;
  const sk_step step = first_step(intent_for(
      &session, message("ii" PART "ssii" PART, 1, MULTI, CREATE, 0, -1, "/app", "", 0, 4, END)));
  CHECK(step.kind == SK_RECORD_EXPIRING && step.shows == (SK_SHOWS_SUCCESS | SK_SHOWS_STAT));
}

/* The ledger would refuse the connection's next write, which would follow a gap. */
TEST(a_request_that_is_denied_or_malformed_or_changes_no_node_takes_no_number) {
  const sk_bytes requests[] = {
      message("iissi", 1, SET_DATA, "/zookeeper/securekeeper", "", -1),
      message("iis", 2, SET_DATA, "/app"),
      message("ii" PART "ssi" PART "s", 3, MULTI, SET_DATA, 0, -1, "/app", "", -1, 777, 0, -1, ""),
      message("iisb", 4, GET_DATA, "/app", 0),
      message("iisii", 5, SET_ACL, "/app", 0, -1),
      message("ii", -2, PING)};
  sk_ledger *ledger = running_ledger();
  SESSION;
  for (size_t i = 0; i < SK_COUNT(requests); i++) {
    CHECK(intent_for(&session, requests[i]).size == 0);
  }
  CHECK(sk_equal(intent_for(&session, message("iissii", 6, CREATE, "/app", "secret", 0, 0)),
                 hex(GOLDEN_CREATE_INTENT)));
}

TEST(a_multi_that_mixes_reads_and_writes_leaves_without_its_body_and_can_only_fail) {
  const sk_bytes mixed[] = {
      message("ii" PART "sb" PART, 1, MULTI, GET_DATA, 0, -1, "/app", 0, END),
      message("ii" PART "ssi" PART, 1, MULTI_READ, SET_DATA, 0, -1, "/app", "", -1, END)};
  for (size_t i = 0; i < SK_COUNT(mixed); i++) {
    sk_ledger *ledger = running_ledger();
    SESSION;
    sk_buffer *out = test_buffer();
    CHECK_OK(sk_buffer_append(&session.from_client, mixed[i]));
    CHECK_OK(sk_session_requests(&session, verified_bundle(), out));
    CHECK(holds(out, message("ii", 1, i == 0 ? MULTI : MULTI_READ)));
    CHECK(deliver(&session, proved(text(""), message("ili" PART, 1, 0, END)), out) ==
          SK_E_MALFORMED);
  }
}

/* ZooKeeper rewrites quota values without any transaction. */
TEST(a_quota_value_has_neither_a_nonce_nor_a_length_in_its_intent) {
  sk_ledger *ledger = running_ledger();
  SESSION;
  const sk_step step =
      first_step(intent_for(&session, message("iissi", 1, SET_DATA, LIMITS, "count=5", 3)));
  const sk_step expected = {SK_RIGHT_WRITE, .shows = SK_SHOWS_SUCCESS | SK_SHOWS_STAT, 3};
  CHECK(sk_equal(SK_STRUCT(step), SK_STRUCT(expected)));
}

TEST(the_host_decides_a_check_of_the_configurations_version) {
  sk_ledger *ledger = running_ledger();
  SESSION;
  sk_bytes check =
      message("ii" PART "si" PART, 1, MULTI, CHECK_VERSION, 0, -1, "/zookeeper/config", 9, END);
  sk_bytes passed = message("ili" PART PART, 1, 0, CHECK_VERSION, 0, 0, END);
  sk_bytes failed =
      message("ili" PART "i" PART, 1, 0, -1, 0, SK_ZK_BAD_VERSION, SK_ZK_BAD_VERSION, END);
  const sk_txn failure = {.error = SK_ZK_BAD_VERSION, .told = 1};
  sk_buffer *out = test_buffer();
  sk_bytes proof = commit(ledger, (sk_txn){0}, intent_for(&session, check));
  CHECK_OK(deliver(&session, proved(proof, passed), out));
  proof = commit(ledger, failure, intent_for(&session, check));
  CHECK_OK(deliver(&session, proved(proof, failed), out));
  CHECK(holds(out, joined(passed, failed)));
}

TEST(a_multi_is_not_blamed_on_a_step_that_follows_one_that_fails) {
  for (uint32_t failing = 0; failing < 2; failing++) {
    sk_ledger *ledger = running_ledger();
    SESSION;
    sk_bytes checks = message("ii" PART "si" PART "si" PART, 1, MULTI, CHECK_VERSION, 0, -1, "/x",
                              0, CHECK_VERSION, 0, -1, "/y", 0, END);
    const int first = failing == 0 ? SK_ZK_NO_NODE : 0;
    const int second = failing == 0 ? SK_ZK_NOT_TRIED : SK_ZK_NO_NODE;
    sk_bytes reply = message("ili" PART "i" PART "i" PART, 1, 0, -1, 0, first, first, -1, 0, second,
                             second, END);
    const sk_txn failure = {.error = SK_ZK_NO_NODE, .failing = failing, .told = 2};
    sk_bytes proof = commit(ledger, failure, intent_for(&session, checks));
    CHECK(deliver(&session, proved(proof, reply), test_buffer()) ==
          (failing == 0 ? SK_OK : SK_E_LIE_ANSWER));
  }
}

/* Its MAC would fit: with no span before it, it is of a span of zeros. */
TEST(a_voucher_without_its_span_is_refused) {
  sk_ledger *ledger = running_ledger();
  SESSION;
  const sk_span none = {0};
  const sk_block mac = SK_MAC(&ledger->keys->history, SK_START(SK_FOR_READ), none);
  intent_for(&session, message("iisb", 1, GET_DATA, "/app", 0));
  CHECK(deliver(&session, proved(SK_STRUCT(mac), message("ili", 1, -102)), test_buffer()) ==
        SK_E_LIE_ANSWER);
}

TEST(a_ping_needs_no_voucher_and_may_overtake_a_reply_that_does) {
  sk_ledger *ledger = running_ledger();
  SESSION;
  sk_buffer *out = test_buffer();
  const sk_bytes pong = message("ili", -2, 0);
  const sk_bytes absent = message("ili", 1, SK_ZK_NO_NODE);
  intent_for(&session, joined(message("iisb", 1, GET_DATA, "/app", 0), message("ii", -2, PING)));
  CHECK_OK(deliver(&session, proved(text(""), pong), out));
  CHECK_OK(deliver(&session, proved(voucher_for(ledger, 0, "/" GOLDEN_APP), absent), out));
  CHECK(holds(out, joined(pong, absent)));
}
