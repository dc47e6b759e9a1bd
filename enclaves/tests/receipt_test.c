/* Who may have the receipt of a write, and what is in it. */
#include <mbedtls/base64.h>

#include "archives.h"

#define ASK get_data(RECEIPTS "0x2")
#define BOB writer_of('b', "bob")

/* The host answers a request for zxid 2 with the first entry of its archive. */
static sk_error ask_with(scene *at, uint32_t acls) {
  to_host(at, ASK);
  return from_host(at, text(""), receipt_reply(&at->archive[0], acls));
}

static bool is_given(scene *at, uint32_t acls) {
  CHECK_OK(ask_with(at, acls));
  const bool given = contains(at->heard, text(INCLUSION_PROOF));
  CHECK(given || heard_error(at, SK_ZK_NO_AUTH));
  return given;
}

static sk_bytes base64(sk_bytes bytes) {
  uint8_t *digits;
  size_t size = 2 * bytes.size;
  CHECK_OK(sk_buffer_extend(test_buffer(), size, &digits));
  CHECK(mbedtls_base64_encode(digits, size, &size, bytes.data, bytes.size) == 0);
  return (sk_bytes){digits, size};
}

TEST(a_receipt_has_the_head_before_its_entry_the_entry_the_open_note_and_the_hosts_proof) {
  const char *paths[] = {"/a", "/a-name-of-two-blocks", "/a-name-that-takes-up-three-whole-blocks"};
  for (size_t i = 0; i < SK_COUNT(paths); i++) {
    SCENE(NO_TABLE, EMPTY_TABLE);
    const archived *write = archived_at(at, put_value(at, paths[i], "secret"));
    const sk_bytes extra = joined(joined(text("SKR1"), SK_ARRAY(write->before.head)),
                                  joined(sized(write->entry), noted_in(write->intent).plain));
    const sk_bytes receipt = joined(joined(text("c2sp.org/tlog-proof@v1\nextra "), base64(extra)),
                                    text("\n" INCLUSION_PROOF));
    const sk_stat stat = {.czxid = 2, .mzxid = 2, .length = (uint32_t)receipt.size};
    CHECK_OK(ask_with(at, ACLS_DENY));
    CHECK(sk_equal(at->heard, reply_with(joined(sized(receipt), stat_bytes(stat)))));
  }
}

TEST(a_writer_is_known_by_its_key_and_needs_no_right_for_its_receipt) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  put_value(at, "/app", "secret");
  provision(at, EMPTY_TABLE, EMPTY_TABLE);
  become(at, writer_of('a', "renamed"));
  CHECK(is_given(at, ACLS_DENY));
  become(at, writer_of('b', "alice"));
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
  const sk_bytes almost = writer_of('a', "alice");
  ((uint8_t *)almost.data)[SK_HASH_SIZE - 1] ^= 1;
  become(at, almost);
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
}

TEST(without_a_policy_the_acls_of_all_its_nodes_must_make_another_client_an_admin) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  put_value(at, "/app", "secret");
  become(at, BOB);
  CHECK(!is_given(at, ACLS_DENY) && !is_given(at, ACLS_OF_SOME_ALLOW));
  CHECK(is_given(at, ACLS_OF_ALL_ALLOW));
}

TEST(with_a_policy_another_client_must_be_an_admin_by_it_and_by_the_acls_that_are_left) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  put_value(at, "/app", "secret");
  become(at, BOB);
  provision(at, TABLE({"/app", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(!is_given(at, ACLS_DENY) && is_given(at, ACLS_OF_SOME_ALLOW));
  provision(at, TABLE({"/app", SK_RIGHT_READ | SK_RIGHT_WRITE}, {"/other", SK_RIGHT_ADMIN}),
            EMPTY_TABLE);
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
}

static void commit_write(scene *at, sk_bytes request, sk_bytes reply) {
  CHECK_OK(from_host(at, commit_intent(at, SUCCESS, intent_behind(to_host(at, request))), reply));
}

TEST(the_receipt_of_a_multi_needs_an_admin_of_each_of_its_paths) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  commit_write(at,
               message("ii" PART "ssii" PART "ssii" PART, XID, SK_OP_MULTI, SK_OP_CREATE, 0, -1,
                       "/a", "", 0, 0, SK_OP_CREATE, 0, -1, "/b", "", 0, 0, END),
               message("ili" PART "s" PART "s" PART, XID, 0, SK_OP_CREATE, 0, 0, stored("/a"),
                       SK_OP_CREATE, 0, 0, stored("/b"), END));
  become(at, BOB);
  provision(at, TABLE({"/a", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
  provision(at, TABLE({"/b", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
  provision(at, TABLE({"/a", SK_RIGHT_ADMIN}, {"/b", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(is_given(at, ACLS_OF_ALL_ALLOW));
}

TEST(the_receipt_of_a_sequential_create_needs_an_admin_of_every_number) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  commit_write(at, message("iissii", XID, SK_OP_CREATE, "/job-", "", 0, 2),
               message("ilis", XID, 0, stored("/job-0000000000")));
  become(at, BOB);
  provision(at, TABLE({"/job-", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(!is_given(at, ACLS_OF_ALL_ALLOW));
  provision(at, TABLE({"/*", SK_RIGHT_ADMIN}), EMPTY_TABLE);
  CHECK(is_given(at, ACLS_OF_ALL_ALLOW));
}

TEST(an_entry_of_the_access_log_has_no_receipt_for_anyone) {
  for (int denied = 0; denied < 2; denied++) {
    SCENE(denied ? EMPTY_TABLE : NO_TABLE, TABLE({"/app", SK_MARK_LOG}));
    commit_log(at, to_host(at, message("iisb", XID, OP_EXISTS, "/app", 0)));
    if (!denied) {
      CHECK_OK(from_host(at, voucher_for(at->ledger, 0, stored("/app")),
                         message("ili", XID, SK_ZK_NO_NODE)));
    }
    CHECK_OK(ask_with(at, ACLS_OF_ALL_ALLOW));
    CHECK(heard_error(at, SK_ZK_NO_NODE));
    become(at, BOB);
    CHECK_OK(ask_with(at, ACLS_DENY));
    CHECK(heard_error(at, SK_ZK_NO_NODE));
  }
}

TEST(the_entry_of_another_zxid_is_no_receipt) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  put_value(at, "/app", "one");
  const archived *other = archived_at(at, put_value(at, "/app", "two"));
  to_host(at, ASK);
  CHECK(from_host(at, text(""), receipt_reply(other, ACLS_OF_ALL_ALLOW)) == SK_E_LIE_ANSWER);
}

/* Gives the archive's first entry another intent, with a MAC that fits. */
static void replace_intent(scene *at, uint32_t level, sk_bytes note) {
  const uint8_t hash[SK_HASH_SIZE] = {0};
  const sk_bytes intent =
      intent_of((sk_intent){SK_INTENT_NOTED, level}, joined(SK_ARRAY(hash), sized(note)));
  archived *write = &at->archive[0];
  write->entry = joined((sk_bytes){write->entry.data, sizeof(sk_txn)}, sized(intent));
}

static sk_bytes encrypted_note(const archived *write) {
  sk_bytes rest = write->intent;
  sk_bytes skipped;
  CHECK_OK(sk_take(&rest, sizeof(sk_intent) + SK_HASH_SIZE, &skipped));
  return joined(body_of(rest), text(""));
}

/* A client could write a payload that reads like a note of someone else's. */
TEST(neither_an_altered_note_nor_a_nodes_payload_opens_as_a_note) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const archived *write = archived_at(at, put_value(at, "/app", "secret"));
  const sk_bytes altered = encrypted_note(write);
  ((uint8_t *)altered.data)[altered.size - 1] ^= 1;
  const sk_bytes notes[] = {altered, write->value};
  for (size_t i = 0; i < SK_COUNT(notes); i++) {
    replace_intent(at, TEST_LEVEL, notes[i]);
    CHECK_OK(ask_with(at, ACLS_OF_ALL_ALLOW));
    CHECK(heard_error(at, SK_ZK_DATA_INCONSISTENCY));
  }
}

TEST(a_bundle_opens_no_note_of_a_later_level) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const sk_bytes note = encrypted_note(archived_at(at, put_value(at, "/app", "secret")));
  replace_intent(at, TEST_LEVEL - 1, note);
  CHECK(is_given(at, ACLS_DENY));
  replace_intent(at, TEST_LEVEL + 1, note);
  CHECK(ask_with(at, ACLS_DENY) == SK_E_UNKNOWN_KEY && at->heard.size == 0);
}

TEST(the_host_cannot_lower_the_level_of_a_receipts_intent) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const sk_bytes entry = archived_at(at, put_value(at, "/app", "secret"))->entry;
  ((uint8_t *)entry.data)[sizeof(sk_txn) + 4 + offsetof(sk_intent, level)]--;
  CHECK(ask_with(at, ACLS_DENY) == SK_E_LIE_ANSWER && at->heard.size == 0);
}

TEST(an_entry_without_a_note_is_no_receipt) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  commit_intent(at, SUCCESS, intent_of((sk_intent){SK_INTENT_FLOOR, TEST_LEVEL}, text("")));
  CHECK(ask_with(at, ACLS_OF_ALL_ALLOW) == SK_E_MALFORMED && at->heard.size == 0);
}

TEST(the_host_needs_no_voucher_to_say_that_it_has_no_receipt) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  to_host(at, ASK);
  CHECK_OK(from_host(at, text(""), message("ili", XID, SK_ZK_NO_NODE)));
  CHECK(heard_error(at, SK_ZK_NO_NODE));
}

TEST(a_receipt_waits_for_its_entry_in_the_access_log) {
  for (int in_order = 0; in_order < 2; in_order++) {
    SCENE(NO_TABLE, TABLE({"/app", SK_MARK_LOG}, LOG_RECEIPTS));
    put_value(at, "/app", "secret");
    const sk_bytes sent = to_host(at, ASK);
    const sk_bytes deed = deed_of((sk_deed){SK_OP_GET_DATA, .inquiry = 2}, RECEIPTS "0x2", NULL);
    CHECK(sk_equal(noted_in(intent_behind(body_of(sent))).deeds, deed));
    CHECK(!in_order || sk_equal(commit_log(at, sent), inquiry_of(2, "")));
    CHECK(from_host(at, text(""), receipt_reply(&at->archive[0], ACLS_DENY)) ==
          (in_order ? SK_OK : SK_E_LIE_ORDER));
    CHECK(contains(at->heard, text(INCLUSION_PROOF)) == in_order);
  }
}

TEST(a_receipt_that_is_under_way_when_receipts_come_to_be_logged_ends_the_session) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  put_value(at, "/app", "secret");
  to_host(at, ASK);
  provision(at, NO_TABLE, TABLE(LOG_RECEIPTS));
  CHECK(from_host(at, text(""), receipt_reply(&at->archive[0], ACLS_DENY)) == SK_E_UNLOGGED);
}
