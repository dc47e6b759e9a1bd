/* Requests for a path that the policy logs, and the writes that go in front of them. */
#include "archives.h"

#define LOG_APP TABLE({"/app/**", SK_MARK_LOG})
#define ALL_RIGHTS (SK_RIGHT_READ | SK_RIGHT_CREATE | SK_RIGHT_WRITE | SK_RIGHT_ADMIN)
#define ONLY_OPEN TABLE({"/open", ALL_RIGHTS})
#define MULTI_READ(first, second)                                                             \
  message("ii" PART "sb" PART "sb" PART, XID, OP_MULTI_READ, SK_OP_GET_DATA, 0, -1, first, 0, \
          SK_OP_GET_DATA, 0, -1, second, 0, END)

static noted first_note(sk_bytes sent) { return noted_in(intent_behind(body_of(sent))); }

/* The host answers a getData with the node as it is now. */
static sk_error answer_read(scene *at, const char *path) {
  const sk_stat stat = node_at(at->ledger, stored(path)).stat;
  const sk_bytes value = sized(archived_at(at, stat.mzxid)->value);
  const sk_bytes voucher = voucher_for(at->ledger, SK_SHOWS_DATA | SK_SHOWS_STAT, stored(path));
  return from_host(at, anchored(voucher), reply_with(joined(value, stat_bytes(stat))));
}

/* Another connection's write, as far as the session can tell. */
static void write_meanwhile(scene *at, const char *path) {
  sk_record node = node_at(at->ledger, stored(path));
  commit_intent(at, SUCCESS, intent_of((sk_intent){SK_INTENT_FLOOR, TEST_LEVEL}, text("")));
  node.stat.version++;
  CHECK_OK(sk_index_put(at->ledger, node));
}

static sk_bytes voucher_of_nothing(scene *at) {
  return anchored(answer_to(at->ledger, SK_FRAME_VOUCH, text("")));
}

TEST(a_logged_read_follows_a_write_that_checks_its_node_and_has_it_in_its_note) {
  SCENE(NO_TABLE, LOG_APP);
  sk_bytes sent = to_host(at, get_data("/app"));
  const sk_bytes log = take_message(&sent);
  const noted note = noted_in(intent_behind(log));
  CHECK(sk_starts_with(log, body_of(message("ii" PART "si" PART, LOG_XID, SK_OP_MULTI, SK_OP_CHECK,
                                            0, -1, stored("/app"), -1, END))));
  CHECK(note.head.type == SK_INTENT_READ && note.kind == SK_NOTE_READ);
  CHECK(sk_equal(note.deeds, deed_of((sk_deed){SK_OP_GET_DATA}, "/app", NULL)));
  CHECK(sk_equal(sent, get_data(stored("/app"))));
}

TEST(the_client_hears_only_the_reply_to_its_logged_read) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  for (int round = 0; round < 2; round++) { /* the second reply is a recent one */
    commit_log(at, to_host(at, get_data("/app")));
    CHECK(at->heard.size == 0);
    CHECK_OK(answer_read(at, "/app"));
    CHECK(contains(at->heard, sized(text("secret"))));
  }
}

TEST(a_read_of_another_path_and_a_watch_go_out_alone) {
  SCENE(NO_TABLE, TABLE({"/app", SK_MARK_LOG}, {"/kept", SK_MARK_KEEP}));
  CHECK(sk_equal(to_host(at, get_data("/kept")), get_data(stored("/kept"))));
  CHECK(sk_equal(to_host(at, get_data("/app/child")), get_data(stored("/app/child"))));
  CHECK(sk_equal(to_host(at, message("iisi", XID, OP_ADD_WATCH, "/app", 0)),
                 message("iisi", XID, OP_ADD_WATCH, stored("/app"), 0)));
}

TEST(a_request_that_is_about_no_node_is_never_logged) {
  SCENE(NO_TABLE, TABLE({"/**", SK_MARK_LOG}));
  const sk_bytes requests[] = {message("iis", XID, 103 /* getEphemerals */, "/"),
                               message("ii", XID, SK_OP_CLOSE)};
  for (size_t i = 0; i < SK_COUNT(requests); i++) {
    CHECK(sk_equal(to_host(at, requests[i]), requests[i]));
  }
}

TEST(each_kind_of_read_is_logged_but_only_one_that_fails_like_a_check_gets_one) {
  const struct {
    int opcode;
    bool checked;
  } cases[] = {{SK_OP_GET_DATA, true},    {SK_OP_GET_CHILDREN, true}, {SK_OP_GET_CHILDREN2, true},
               {OP_COUNT_CHILDREN, true}, {OP_EXISTS, false},         {OP_GET_ACL, false}};
  SCENE(NO_TABLE, LOG_APP);
  for (size_t i = 0; i < SK_COUNT(cases); i++) {
    const noted note = first_note(to_host(at, message("iisb", XID, cases[i].opcode, "/app", 0)));
    CHECK(note.head.type == SK_INTENT_READ && (note.steps.size > 0) == cases[i].checked);
    CHECK(sk_equal(note.deeds, deed_of((sk_deed){cases[i].opcode}, "/app", NULL)));
  }
}

TEST(a_multi_read_is_logged_whole_if_any_of_its_parts_is) {
  SCENE(NO_TABLE, LOG_APP);
  const sk_bytes open = deed_of((sk_deed){SK_OP_GET_DATA}, "/open", NULL);
  const sk_bytes app = deed_of((sk_deed){SK_OP_GET_DATA}, "/app", NULL);
  CHECK(sk_equal(first_note(to_host(at, MULTI_READ("/open", "/app"))).deeds, joined(open, app)));
  CHECK(sk_equal(first_note(to_host(at, MULTI_READ("/app", "/open"))).deeds, joined(app, open)));
  CHECK(sk_equal(to_host(at, MULTI_READ("/a", "/b")), MULTI_READ(stored("/a"), stored("/b"))));
}

TEST(the_write_that_logs_a_read_has_a_negative_xid_that_zookeeper_does_not_reserve) {
  const int32_t xids[] = {0, INT32_MAX, -1, SK_XID_PING, INT32_MIN};
  SCENE(NO_TABLE, LOG_APP);
  for (size_t i = 0; i < SK_COUNT(xids); i++) {
    const sk_bytes sent = to_host(at, message("iisb", xids[i], SK_OP_GET_DATA, "/app", 0));
    CHECK((int32_t)sk_load_u32(body_of(sent).data) < INT32_MIN / 2);
  }
}

TEST(a_logged_read_is_not_answered_before_its_write) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  to_host(at, get_data("/app"));
  CHECK(answer_read(at, "/app") == SK_E_LIE_ORDER && at->heard.size == 0);
}

TEST(the_write_that_logs_a_read_needs_its_voucher_and_its_anchors) {
  for (int vouched = 0; vouched < 2; vouched++) {
    SCENE(NO_TABLE, LOG_APP);
    const sk_bytes sent = to_host(at, message("iisb", XID, OP_EXISTS, "/app", 0));
    sk_bytes proof = commit_intent(at, SUCCESS, intent_behind(body_of(sent)));
    proof.size = vouched ? sizeof(sk_span) + SK_BLOCK_SIZE : 0;
    CHECK(from_host(at, proof, message("ili" PART, LOG_XID, 0, END)) ==
          (vouched ? SK_E_LIE_UNWITNESSED : SK_E_LIE_ANSWER));
  }
}

TEST(a_logged_read_shows_its_node_as_it_was_at_the_point_of_its_entry) {
  for (int changed = 0; changed < 2; changed++) {
    SCENE(NO_TABLE, LOG_APP);
    put_value(at, "/app", "secret");
    put_value(at, "/other", "");
    commit_log(at, to_host(at, get_data("/app")));
    write_meanwhile(at, changed ? "/app" : "/other");
    CHECK(answer_read(at, "/app") == (changed ? SK_E_LIE_ORDER : SK_OK));
    CHECK(contains(at->heard, text("secret")) == !changed);
  }
}

TEST(a_read_that_is_not_logged_may_show_a_later_point) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/other", "secret");
  to_host(at, get_data("/other"));
  write_meanwhile(at, "/other");
  CHECK_OK(answer_read(at, "/other"));
}

/* It is a transaction of its own, so other writes can come between the two. */
TEST(a_logged_set_acl_is_not_pinned_to_its_entry) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  const sk_bytes sent = to_host(at, message("iisii", XID, SK_OP_SET_ACL, "/app", 0, -1));
  CHECK(first_note(sent).head.type == SK_INTENT_NOTED && first_note(sent).kind == SK_NOTE_READ);
  commit_log(at, sent);
  write_meanwhile(at, "/app");
  CHECK_OK(from_host(at, anchored(voucher_for(at->ledger, SK_SHOWS_STAT, stored("/app"))),
                     reply_with(stat_bytes(node_at(at->ledger, stored("/app")).stat))));
  CHECK(at->heard.size > 0);
}

TEST(a_failed_log_write_gives_the_client_its_error_and_mutes_the_read) {
  const int code = SK_ZK_NO_AUTH;
  const sk_bytes failures[] = {message("ili", LOG_XID, code),
                               message("ili" PART "i" PART, LOG_XID, 0, -1, 0, code, code, END)};
  for (size_t i = 0; i < SK_COUNT(failures); i++) {
    SCENE(NO_TABLE, LOG_APP);
    put_value(at, "/app", "secret");
    put_value(at, "/other", "plain");
    const sk_bytes intent = intent_behind(body_of(to_host(at, get_data("/app"))));
    CHECK_OK(
        from_host(at, commit_intent(at, (sk_txn){.error = code, .told = 1}, intent), failures[i]));
    CHECK(heard_error(at, code));
    CHECK_OK(answer_read(at, "/app"));
    CHECK(at->heard.size == 0);
    to_host(at, get_data("/other"));
    CHECK_OK(answer_read(at, "/other"));
    CHECK(contains(at->heard, text("plain")));
  }
}

TEST(a_muted_read_that_fails_too_gives_no_second_error) {
  SCENE(NO_TABLE, LOG_APP);
  const sk_txn absent = {.error = SK_ZK_NO_NODE, .told = 1};
  const sk_bytes intent = intent_behind(body_of(to_host(at, get_data("/app"))));
  CHECK_OK(
      from_host(at, commit_intent(at, absent, intent), message("ili", LOG_XID, SK_ZK_NO_NODE)));
  CHECK(heard_error(at, SK_ZK_NO_NODE));
  CHECK_OK(from_host(at, voucher_for(at->ledger, 0, stored("/app")),
                     message("ili", XID, SK_ZK_NO_NODE)));
  CHECK(at->heard.size == 0);
}

/* Or the log would say that the client got nothing. */
TEST(a_log_write_that_has_failed_cannot_be_shown_as_a_success) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  const sk_bytes intent = intent_behind(body_of(to_host(at, get_data("/app"))));
  const sk_bytes proof = commit_intent(at, (sk_txn){.error = SK_ZK_NO_AUTH, .told = 1}, intent);
  CHECK(from_host(at, proof, message("ili" PART PART, LOG_XID, 0, SK_OP_CHECK, 0, 0, END)) ==
        SK_E_LIE_ANSWER);
}

TEST(the_host_may_fail_a_read_that_has_been_logged) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  commit_log(at, to_host(at, get_data("/app")));
  CHECK_OK(from_host(at, voucher_of_nothing(at), message("ili", XID, SK_ZK_NO_AUTH)));
  CHECK(heard_error(at, SK_ZK_NO_AUTH));
}

TEST(a_denied_request_for_a_logged_path_is_logged_and_its_path_never_reaches_the_host) {
  const sk_bytes requests[] = {
      get_data("/app"),
      message("iissi", XID, OP_SET_DATA, "/app", "secret", -1),
      message("iisi", XID, OP_ADD_WATCH, "/app", 0),
      MULTI_READ("/open", "/app"),
      MULTI_READ("/denied", "/app"),
      message("ii" PART "ssi" PART "si" PART, XID, SK_OP_MULTI, OP_SET_DATA, 0, -1, "/open", "", -1,
              OP_DELETE, 0, -1, "/app", -1, END)};
  SCENE(ONLY_OPEN, LOG_APP);
  for (size_t i = 0; i < SK_COUNT(requests); i++) {
    const sk_bytes sent = to_host(at, requests[i]);
    const noted note = first_note(sent);
    CHECK(note.head.type == SK_INTENT_NOTED && note.kind == SK_NOTE_DENIED && note.steps.size == 0);
    CHECK(contains(note.deeds, sized(text("/app"))));
    CHECK(sk_starts_with(body_of(sent), body_of(message("ii" PART, LOG_XID, SK_OP_MULTI, END))));
    CHECK(!contains(sent, text(stored("/app"))) && !contains(sent, text(stored("/open"))));
    CHECK(commit_log(at, sent).size == 0 && heard_error(at, SK_ZK_NO_AUTH));
  }
}

TEST(the_write_that_logs_a_denial_needs_its_voucher_even_for_the_path_of_a_receipt) {
  SCENE(NO_TABLE, TABLE(LOG_RECEIPTS));
  CHECK(first_note(to_host(at, message("iisb", XID, OP_EXISTS, RECEIPTS "0x2", 0))).kind ==
        SK_NOTE_DENIED);
  CHECK(from_host(at, text(""), message("ili" PART, LOG_XID, 0, END)) == SK_E_LIE_ANSWER);
}

TEST(a_denial_stands_if_its_log_write_fails_and_mutes_nothing) {
  SCENE(ONLY_OPEN, LOG_APP);
  put_value(at, "/open", "plain");
  const sk_txn failure = {.error = SK_ZK_BAD_ARGUMENTS, .told = 1};
  const sk_bytes proof = commit_intent(at, failure, intent_behind(to_host(at, get_data("/app"))));
  CHECK_OK(from_host(at, proof, message("ili", LOG_XID, SK_ZK_BAD_ARGUMENTS)));
  CHECK(heard_error(at, SK_ZK_NO_AUTH));
  to_host(at, get_data("/open"));
  CHECK_OK(answer_read(at, "/open"));
  CHECK(contains(at->heard, text("plain")));
}

TEST(a_denied_request_for_another_path_becomes_a_ping) {
  SCENE(ONLY_OPEN, LOG_APP);
  CHECK(refusal_of(at, get_data("/denied")) == SK_ZK_NO_AUTH);
  CHECK(refusal_of(at, MULTI_READ("/denied", "/open")) == SK_ZK_NO_AUTH);
  CHECK(refusal_of(at, MULTI_READ("/open", "/denied")) == SK_ZK_NO_AUTH);
}

TEST(a_multi_ends_at_a_part_that_is_invalid_and_is_not_logged_as_denied) {
  SCENE(NO_TABLE, LOG_APP);
  const sk_bytes multi = message(
      "ii" PART "si" PART "ssi" PART "s", XID, SK_OP_MULTI, OP_DELETE, 0, -1, "/app", -1,
      OP_SET_DATA, 0, -1, "/zookeeper/quota/a/zookeeper_limits", "no quota", -1, 777, 0, -1, "");
  CHECK(refusal_of(at, multi) == SK_ZK_BAD_ARGUMENTS);
}

TEST(a_read_that_is_under_way_when_its_path_comes_to_be_logged_ends_the_session) {
  for (int logs = 0; logs < 2; logs++) {
    SCENE(NO_TABLE, NO_TABLE);
    put_value(at, "/app", "secret");
    to_host(at, joined(get_data("/app"), get_data("/app")));
    CHECK_OK(answer_read(at, "/app"));
    provision(at, NO_TABLE, TABLE({"/app", logs ? SK_MARK_LOG : SK_MARK_KEEP}));
    CHECK(answer_read(at, "/app") == (logs ? SK_E_UNLOGGED : SK_OK));
    CHECK(contains(at->heard, text("secret")) == !logs);
  }
}

/* The host answers a multiRead of /open and /app, of which only the second exists. */
static sk_error answer_multi_read(scene *at) {
  const sk_stat stat = node_at(at->ledger, stored("/app")).stat;
  const uint32_t shows = SK_SHOWS_SUCCESS | SK_SHOWS_DATA | SK_SHOWS_STAT;
  const sk_bytes questions =
      joined(field_of(shows, text(stored("/open"))), field_of(shows, text(stored("/app"))));
  const sk_bytes start =
      message(PART "i" PART, -1, 0, SK_ZK_NO_NODE, SK_ZK_NO_NODE, SK_OP_GET_DATA, 0, 0);
  const sk_bytes found = joined(sized(archived_at(at, stat.mzxid)->value), stat_bytes(stat));
  return from_host(at, anchored(answer_to(at->ledger, SK_FRAME_VOUCH, questions)),
                   reply_with(joined(joined(body_of(start), found), body_of(message(PART, END)))));
}

TEST(a_multi_read_outlasts_a_new_bundle_only_if_it_was_logged) {
  for (int logged = 0; logged < 2; logged++) {
    SCENE(NO_TABLE, logged ? LOG_APP : EMPTY_TABLE);
    put_value(at, "/app", "secret");
    const sk_bytes sent = to_host(at, MULTI_READ("/open", "/app"));
    if (logged) {
      commit_log(at, sent);
    }
    provision(at, NO_TABLE, LOG_APP);
    CHECK(answer_multi_read(at) == (logged ? SK_OK : SK_E_UNLOGGED));
    CHECK(contains(at->heard, text("secret")) == logged);
  }
}

TEST(a_logged_read_that_a_new_bundle_denies_gets_no_value) {
  SCENE(NO_TABLE, LOG_APP);
  put_value(at, "/app", "secret");
  commit_log(at, to_host(at, get_data("/app")));
  provision(at, ONLY_OPEN, LOG_APP);
  CHECK_OK(answer_read(at, "/app"));
  CHECK(heard_error(at, SK_ZK_NO_AUTH));
}

TEST(a_write_that_is_under_way_when_its_path_comes_to_be_logged_is_answered) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const sk_bytes sent = to_host(at, message("iissii", XID, SK_OP_CREATE, "/app", "", 0, 0));
  provision(at, NO_TABLE, LOG_APP);
  CHECK_OK(from_host(at, commit_intent(at, SUCCESS, intent_behind(sent)),
                     message("ilis", XID, 0, stored("/app"))));
  CHECK(sk_equal(at->heard, message("ilis", XID, 0, "/app")));
}
