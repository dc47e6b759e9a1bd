/* Requests for the versions of a path, and the answers that a client may have. */
#include "archives.h"

#define KEEP_APP TABLE({"/app/**", SK_MARK_KEEP})
#define LIST_APP list_request(SK_OP_GET_CHILDREN, "/app")

/* Their zxids are 2, 3 and 4. */
static void put_three(scene *at) {
  put_value(at, "/app", "one");
  put_value(at, "/app", "two");
  put_value(at, "/app", "three");
}

static sk_error give(scene *at, versions_answer answer) {
  return from_host(at, answer.proof, versions_reply(&answer));
}

static sk_error exchange(scene *at, sk_bytes request, versions_answer answer) {
  to_host(at, request);
  return give(at, answer);
}

static bool lists(scene *at, sk_bytes names) {
  CHECK_OK(exchange(at, LIST_APP, versions_of(at, "/app", ALL_VERSIONS)));
  return sk_equal(at->heard, reply_with(body_of(names)));
}

static void forget(scene *at, int64_t zxid) {
  commit_intent(at, SUCCESS, forget_intent(zxid, stored("/app")));
}

TEST(an_inquiry_reaches_the_host_as_a_zxid_and_a_stored_path_without_a_watch) {
  SCENE(NO_TABLE, TABLE({"/**", SK_MARK_KEEP}));
  CHECK(sk_equal(to_host(at, message("iisb", XID, SK_OP_GET_DATA, VERSIONS "0x2a/app/child", 1)),
                 inquiry_of(0x2a, stored("/app/child"))));
  CHECK(sk_equal(to_host(at, LIST_APP), inquiry_of(ALL_VERSIONS, stored("/app"))));
  CHECK(sk_equal(to_host(at, get_data(VERSIONS "0x2a")), inquiry_of(0x2a, "/")));
  CHECK(
      sk_equal(to_host(at, list_request(SK_OP_GET_CHILDREN2, "")), inquiry_of(ALL_VERSIONS, "/")));
  CHECK(sk_equal(to_host(at, get_data(RECEIPTS "0x2a")), inquiry_of(0x2a, "")));
}

static sk_bytes receipt_request(const char *zxid) {
  return get_data((const char *)joined(text(RECEIPTS), joined(text(zxid), hex("00"))).data);
}

TEST(a_zxid_is_hexadecimal_in_either_case_and_may_have_leading_zeros) {
  const struct {
    const char *name;
    int64_t zxid;
  } cases[] = {{"0x1", 1},
               {"0x123456789", 0x123456789},
               {"0xabcdef0", 0xabcdef0},
               {"0xABCDEF", 0xabcdef},
               {"0x00000000000000000001", 1},
               {"0x7fffffffffffffff", INT64_MAX}};
  SCENE(NO_TABLE, EMPTY_TABLE);
  for (size_t i = 0; i < SK_COUNT(cases); i++) {
    CHECK(sk_equal(to_host(at, receipt_request(cases[i].name)), inquiry_of(cases[i].zxid, "")));
  }
}

TEST(anything_else_in_the_place_of_a_zxid_is_a_bad_argument) {
  const char *names[] = {"",
                         "12",
                         "0X12",
                         "x12",
                         "0x",
                         "0x0",
                         "0x-1",
                         "-0x1",
                         "0x1g",
                         "0xg1",
                         "0x1G",
                         "0x1:",
                         "0x1@",
                         "0x1`",
                         "0x1 ",
                         "0x1.",
                         "0x1/",
                         "list",
                         "0x1/app",
                         "0x8000000000000000",
                         "0xffffffffffffffff",
                         "0x10000000000000001"};
  SCENE(NO_TABLE, KEEP_APP);
  for (size_t i = 0; i < SK_COUNT(names); i++) {
    CHECK(refusal_of(at, receipt_request(names[i])) == SK_ZK_BAD_ARGUMENTS);
  }
  CHECK(refusal_of(at, get_data(VERSIONS "list/app")) == SK_ZK_BAD_ARGUMENTS);
  CHECK(refusal_of(at, get_data(VERSIONS "0x0/app")) == SK_ZK_BAD_ARGUMENTS);
}

TEST(any_other_request_for_a_reserved_path_is_still_denied) {
  const sk_bytes requests[] = {get_data("/zookeeper/securekeeper"),
                               get_data("/zookeeper/securekeeper/versions"),
                               get_data("/zookeeper/securekeeper/other/0x2"),
                               get_data(VERSIONS "0x2/"),
                               get_data(VERSIONS "0x2" RECEIPTS "0x2"),
                               list_request(SK_OP_GET_CHILDREN, "ing"),
                               list_request(SK_OP_GET_CHILDREN, "/"),
                               list_request(OP_EXISTS, "/app"),
                               message("iisb", XID, SK_OP_GET_CHILDREN, VERSIONS "/app", 0),
                               message("iisb", XID, SK_OP_GET_CHILDREN, RECEIPTS "list", 0),
                               message("iisb", XID, OP_EXISTS, RECEIPTS "0x2", 0),
                               message("iissi", XID, OP_SET_DATA, VERSIONS "0x2/app", "", -1),
                               message("ii" PART "sb" PART, XID, OP_MULTI_READ, SK_OP_GET_DATA, 0,
                                       -1, RECEIPTS "0x2", 0, END)};
  SCENE(NO_TABLE, TABLE({"/**", SK_MARK_KEEP}));
  for (size_t i = 0; i < SK_COUNT(requests); i++) {
    CHECK(refusal_of(at, requests[i]) == SK_ZK_NO_AUTH);
  }
}

TEST(without_a_table_of_marks_there_are_no_inquiries) {
  SCENE(NO_TABLE, NO_TABLE);
  CHECK(refusal_of(at, LIST_APP) == SK_ZK_NO_AUTH);
  CHECK(refusal_of(at, get_data(RECEIPTS "0x2")) == SK_ZK_NO_AUTH);
}

TEST(only_a_kept_path_with_encrypted_payloads_has_versions) {
  SCENE(NO_TABLE, TABLE({"/app", SK_MARK_KEEP}, {"/zookeeper/**", SK_MARK_KEEP}));
  const char *paths[] = {"/other", "/app/child", "/zookeeper", "/zookeeper/config",
                         "/zookeeper/quota/app/zookeeper_limits"};
  for (size_t i = 0; i < SK_COUNT(paths); i++) {
    CHECK(refusal_of(at, list_request(SK_OP_GET_CHILDREN, paths[i])) == SK_ZK_NO_NODE);
  }
}

/* It gets the same answer whether or not the path is kept. */
TEST(a_client_that_may_not_read_a_path_gets_none_of_its_versions) {
  SCENE(TABLE({"/**", SK_RIGHT_SEE | SK_RIGHT_WRITE | SK_RIGHT_ADMIN}), KEEP_APP);
  CHECK(refusal_of(at, LIST_APP) == SK_ZK_NO_AUTH);
  CHECK(refusal_of(at, get_data(VERSIONS "0x2/app")) == SK_ZK_NO_AUTH);
  CHECK(refusal_of(at, get_data(VERSIONS "0x2/other")) == SK_ZK_NO_AUTH);
}

TEST(a_list_names_each_value_by_the_zxid_that_wrote_it) {
  SCENE(NO_TABLE, KEEP_APP);
  CHECK(lists(at, message("i", 0)));
  put_value(at, "/app", "one");
  CHECK(lists(at, message("is", 1, "0x2")));
  at->ledger->now.zxid = 0x7abcdef01234567f;
  put_value(at, "/app", "");
  CHECK(lists(at, message("iss", 2, "0x2", "0x7abcdef012345680")));
  delete_node(at, "/app");
  CHECK(lists(at, message("iss", 2, "0x2", "0x7abcdef012345680")));
}

TEST(a_list_with_a_stat_has_the_number_of_versions_in_it) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  CHECK_OK(exchange(at, list_request(SK_OP_GET_CHILDREN2, "/app"),
                    versions_of(at, "/app", ALL_VERSIONS)));
  CHECK(sk_equal(at->heard, reply_with(joined(body_of(message("isss", 3, "0x2", "0x3", "0x4")),
                                              stat_bytes((sk_stat){.children = 3})))));
}

TEST(a_version_comes_with_the_stat_that_it_last_had) {
  SCENE(NO_TABLE, KEEP_APP);
  put_value(at, "/app", "one");
  put_value(at, "/app", "two");
  put_value(at, "/app/child", "");
  put_value(at, "/app", "three");
  const sk_stat stat = {
      2, 3, 4, 2000, 3000, .version = 1, .cversion = 1, .length = 3, .children = 1};
  CHECK_OK(exchange(at, get_data(VERSIONS "0x3/app"), versions_of(at, "/app", 3)));
  CHECK(sk_equal(at->heard, reply_with(joined(sized(text("two")), stat_bytes(stat)))));
}

TEST(the_present_value_is_a_version_and_stays_one_after_its_node_is_deleted) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  CHECK_OK(exchange(at, get_data(VERSIONS "0x4/app"), versions_of(at, "/app", 4)));
  const sk_bytes present = at->heard;
  delete_node(at, "/app");
  CHECK_OK(exchange(at, get_data(VERSIONS "0x4/app"), versions_of(at, "/app", 4)));
  CHECK(contains(present, sized(text("three"))) && sk_equal(at->heard, present));
}

TEST(a_zxid_that_wrote_no_value_of_the_path_is_no_node) {
  SCENE(NO_TABLE, KEEP_APP);
  put_value(at, "/app", "one");
  put_value(at, "/other", "two");
  put_value(at, "/app", "three");
  CHECK_OK(exchange(at, get_data(VERSIONS "0x3/app"), versions_of(at, "/app", 3)));
  CHECK(heard_error(at, SK_ZK_NO_NODE));
}

TEST(a_forgotten_version_is_neither_listed_nor_given_even_if_the_host_still_has_it) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  versions_answer hoarded = versions_of(at, "/app", 2);
  forget(at, 3);
  CHECK(lists(at, message("iss", 2, "0x3", "0x4")));
  hoarded.proof = versions_of(at, "/app", 2).proof;
  hoarded.base.since = 3;
  CHECK_OK(exchange(at, get_data(VERSIONS "0x2/app"), hoarded));
  CHECK(heard_error(at, SK_ZK_NO_NODE));
  hoarded.base.since = 2;
  CHECK(exchange(at, get_data(VERSIONS "0x2/app"), hoarded) == SK_E_LIE_ANSWER);
  CHECK(at->heard.size == 0);
}

TEST(the_present_value_is_never_forgotten) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  forget(at, 4);
  CHECK(lists(at, message("is", 1, "0x4")));
}

enum { NO_VOUCHER, OTHER_PATH, DROPS_LAST, SWAPS, INVENTS, HIDES_NODE, OTHER_NONCE, FORGETS, LIES };

static versions_answer falsified(scene *at, int64_t wanted, int lie) {
  versions_answer answer = versions_of(at, "/app", wanted);
  const sk_version first = answer.added[0];
  switch (lie) {
    case NO_VOUCHER:
      answer.proof = text("");
      break;
    case OTHER_PATH:
      return versions_of(at, "/app/other", ALL_VERSIONS);
    case DROPS_LAST:
      answer.count--;
      break;
    case SWAPS:
      answer.added[0] = answer.added[1];
      answer.added[1] = first;
      break;
    case INVENTS:
      answer.added[answer.count++] = first;
      break;
    case HIDES_NODE:
      answer.now = (sk_version){0};
      break;
    case OTHER_NONCE:
      answer.added[1].nonce.bytes[0] ^= 1;
      break;
    default:
      answer.base.since++;
  }
  return answer;
}

TEST(no_list_and_no_version_is_given_unless_the_voucher_fits_all_of_the_answer) {
  for (int i = 0; i < 2 * LIES; i++) {
    SCENE(NO_TABLE, KEEP_APP);
    put_three(at);
    const sk_bytes request = i % 2 ? LIST_APP : get_data(VERSIONS "0x2/app");
    CHECK(exchange(at, request, falsified(at, i % 2 ? ALL_VERSIONS : 2, i / 2)) == SK_E_LIE_ANSWER);
    CHECK(at->heard.size == 0);
  }
}

/* Each of these answers fits its voucher. */
TEST(the_host_cannot_start_its_answer_after_a_version_that_is_wanted) {
  const sk_bytes requests[] = {LIST_APP, get_data(VERSIONS "0x2/app")};
  for (size_t i = 0; i < SK_COUNT(requests); i++) {
    SCENE(NO_TABLE, KEEP_APP);
    put_three(at);
    CHECK(exchange(at, requests[i], versions_of(at, "/app", 3)) == SK_E_LIE_ANSWER);
  }
}

TEST(a_list_from_before_the_clients_own_write_is_stale) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  const versions_answer earlier = versions_of(at, "/app", ALL_VERSIONS);
  put_value(at, "/app", "four");
  CHECK(exchange(at, LIST_APP, earlier) == SK_E_LIE_STALE);
}

TEST(another_value_does_not_pass_for_a_version) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  versions_answer answer = versions_of(at, "/app", 2);
  const sk_bytes altered = joined(answer.value, text(""));
  ((uint8_t *)altered.data)[altered.size - 1] ^= 1;
  sk_bytes longer = text("longer"); /* it gets the version's nonce */
  sk_node node;
  CHECK_OK(sk_path_encrypt(&at->bundle->keys, text("/app"), false, test_buffer(), &node));
  CHECK_OK(sk_payload_encrypt(&at->bundle->keys, &node, &longer, test_buffer()));
  const sk_bytes values[] = {archived_at(at, 3)->value, longer, altered, text("")};
  for (size_t i = 0; i < SK_COUNT(values); i++) {
    answer.value = values[i];
    CHECK_OK(exchange(at, get_data(VERSIONS "0x2/app"), answer));
    CHECK(heard_error(at, SK_ZK_DATA_INCONSISTENCY));
  }
}

TEST(the_host_may_fail_an_inquiry_but_not_say_that_a_version_is_absent) {
  SCENE(NO_TABLE, KEEP_APP);
  to_host(at, joined(LIST_APP, LIST_APP));
  CHECK_OK(from_host(at, answer_to(at->ledger, SK_FRAME_VOUCH, text("")),
                     message("ili", XID, SK_ZK_NO_AUTH)));
  CHECK(heard_error(at, SK_ZK_NO_AUTH));
  /* The node is absent indeed, but that says nothing of its versions. */
  CHECK(from_host(at, voucher_for(at->ledger, 0, stored("/app")),
                  message("ili", XID, SK_ZK_NO_NODE)) == SK_E_LIE_ANSWER);
}

TEST(an_answer_of_versions_that_is_cut_short_ends_the_session) {
  const size_t sizes[] = {0, 4, 4 + sizeof(sk_version),
                          3 + sizeof(sk_version) + sizeof(sk_versions)};
  static const uint8_t ZEROS[256];
  for (size_t i = 0; i < SK_COUNT(sizes); i++) {
    SCENE(NO_TABLE, KEEP_APP);
    to_host(at, LIST_APP);
    CHECK(from_host(at, versions_of(at, "/app", ALL_VERSIONS).proof,
                    reply_with((sk_bytes){ZEROS, sizes[i]})) == SK_E_MALFORMED);
  }
}

TEST(an_inquiry_under_way_is_judged_by_a_new_bundle) {
  SCENE(NO_TABLE, KEEP_APP);
  put_three(at);
  const sk_bytes request = get_data(VERSIONS "0x2/app");
  to_host(at, joined(request, joined(request, request)));
  provision(at, TABLE({"/app", SK_RIGHT_READ}), KEEP_APP);
  CHECK_OK(give(at, versions_of(at, "/app", 2)));
  CHECK(contains(at->heard, sized(text("one"))));
  provision(at, TABLE({"/app", SK_RIGHT_SEE}), KEEP_APP);
  CHECK_OK(give(at, versions_of(at, "/app", 2)));
  CHECK(heard_error(at, SK_ZK_NO_AUTH));
  provision(at, NO_TABLE, TABLE({"/app", SK_MARK_KEEP | SK_MARK_LOG}));
  CHECK(give(at, versions_of(at, "/app", 2)) == SK_E_UNLOGGED && at->heard.size == 0);
}

/* A check would fail for a node that has been deleted. */
TEST(a_version_of_a_logged_path_is_logged_with_its_zxid_and_without_a_check) {
  SCENE(NO_TABLE, TABLE({"/app", SK_MARK_KEEP | SK_MARK_LOG}));
  put_three(at);
  delete_node(at, "/app");
  const sk_bytes sent = to_host(at, get_data(VERSIONS "0x3/app"));
  const noted note = noted_in(intent_behind(body_of(sent)));
  CHECK(note.head.type == SK_INTENT_READ && note.steps.size == 0);
  CHECK(sk_equal(note.deeds, deed_of((sk_deed){SK_OP_GET_DATA, .inquiry = 3}, "/app", NULL)));
  CHECK(sk_equal(commit_log(at, sent), inquiry_of(3, stored("/app"))) && at->heard.size == 0);
  CHECK_OK(give(at, versions_of(at, "/app", 3)));
  CHECK(contains(at->heard, sized(text("two"))));
}

TEST(a_logged_inquiry_is_answered_at_the_point_of_its_entry) {
  SCENE(NO_TABLE, TABLE({"/app", SK_MARK_KEEP | SK_MARK_LOG}));
  put_three(at);
  commit_log(at, to_host(at, LIST_APP));
  forget(at, 1);
  CHECK(give(at, versions_of(at, "/app", ALL_VERSIONS)) == SK_E_LIE_ORDER);
}

TEST(a_denied_inquiry_for_a_logged_path_is_logged_without_its_stored_path) {
  SCENE(EMPTY_TABLE, TABLE({"/app", SK_MARK_KEEP | SK_MARK_LOG}));
  const sk_bytes sent = to_host(at, LIST_APP);
  const noted note = noted_in(intent_behind(sent));
  const sk_deed listing = {SK_OP_GET_CHILDREN, .inquiry = ALL_VERSIONS};
  CHECK(note.kind == SK_NOTE_DENIED && sk_equal(note.deeds, deed_of(listing, "/app", NULL)));
  CHECK(!contains(sent, text(stored("/app"))));
  CHECK(commit_log(at, sent).size == 0 && heard_error(at, SK_ZK_NO_AUTH));
}
