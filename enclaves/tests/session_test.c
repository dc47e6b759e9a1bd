/* A session between a client and a host that lies. */
#include "session.h"

#include "check.h"

enum {
  CREATE = 1,
  GET_DATA = 4,
  SET_ACL = 7,
  GET_CHILDREN = 8,
  PING = 11,
  MULTI = 14,
  CREATE2 = 15,
  RECONFIG = 16,
  AUTH = 100,
  GET_EPHEMERALS = 103
};

static sk_error from_client(sk_session *session, sk_bytes bytes, sk_buffer *out) {
  CHECK_OK(sk_buffer_append(&session->from_client, bytes));
  return sk_session_requests(session, test_bundle(), out);
}

static sk_error from_host(sk_session *session, sk_bytes bytes, sk_buffer *out) {
  CHECK_OK(sk_buffer_append(&session->from_host, bytes));
  return sk_session_replies(session, test_bundle(), out);
}

static bool forwards(sk_session *session, sk_bytes request, sk_bytes expected) {
  sk_buffer *out = test_buffer();
  return from_client(session, request, out) == SK_OK && holds(out, expected);
}

static bool answers(sk_session *session, sk_bytes reply, sk_bytes expected) {
  sk_buffer *out = test_buffer();
  return from_host(session, reply, out) == SK_OK && holds(out, expected);
}

static bool closes(sk_session *session, sk_bytes reply, sk_error why) {
  sk_buffer *out = test_buffer();
  return from_host(session, reply, out) == why && out->size == 0;
}

#define SESSION SK_CLEANUP(sk_session_free) sk_session session = connected(test_bundle())
#define ASK(...) CHECK_OK(from_client(&session, message(__VA_ARGS__), test_buffer()))
#define INCONSISTENT(xid) message("ili", xid, -3)

TEST(a_read_is_encrypted_and_its_reply_decrypted) {
  SESSION;
  CHECK(forwards(&session, message("iisbs", 1, GET_DATA, "/app", 1, "trailing secret"),
                 message("iisb", 1, GET_DATA, "/" GOLDEN_APP, 1)));
  CHECK(answers(&session, message("ilixt", 1, 0, GOLDEN_DATA, 54),
                message("ilist", 1, 0, "secret", 6)));
}

TEST(no_body_of_an_unknown_or_malformed_request_goes_out) {
  SESSION;
  CHECK(forwards(&session, message("iis", 1, 777, "secret"), message("ii", 1, -1)));
  CHECK(forwards(&session, message("iis", 2, GET_DATA, "/secret"), message("ii", 2, GET_DATA)));
  CHECK(forwards(&session, message("iiibis", 3, MULTI, 777, 0, -1, "secret"),
                 message("ii", 3, MULTI)));
  CHECK(forwards(&session, message("iissi", 4, CREATE, "/secret", "", INT32_MAX),
                 message("ii", 4, CREATE)));
  CHECK(closes(&session, message("ilixt", 2, 0, GOLDEN_DATA, 54), SK_E_MALFORMED));
}

TEST(a_digest_password_becomes_its_golden_stand_in) {
  SESSION;
  CHECK(forwards(&session, message("iiiss", -4, AUTH, 0, "digest", "alice:pw"),
                 message("iiiss", -4, AUTH, 0, "digest", GOLDEN_USER ":" GOLDEN_USER_HASH)));
}

TEST(credentials_go_out_in_clear_only_under_a_scheme_that_the_owner_lists) {
  SESSION;
  CHECK(forwards(&session, message("iiiss", -4, AUTH, 0, "ip", "x"),
                 message("iiiss", -4, AUTH, 0, "ip", "x")));
  CHECK(forwards(&session, message("iiiss", -4, AUTH, 0, "Digest", "alice:pw"),
                 message("iiisi", -4, AUTH, 0, "", -1)));
}

TEST(the_hosts_super_digest_counts_only_if_the_owner_allows_it) {
  SESSION;
  CHECK_OK(
      sk_buffer_append(&session.host_super_digest, text("alice:V55/p2T0OpjQ+low3NVAH4aLvm0=")));
  CHECK(forwards(&session, message("iiiss", -4, AUTH, 0, "digest", "alice:pw"),
                 message("iiiss", -4, AUTH, 0, "digest", GOLDEN_USER ":" GOLDEN_USER_HASH)));
  CHECK(session.notices.size == 1 && session.notices.data[0] == SK_E_HOST_SUPER_DIGEST);
}

TEST(a_refused_request_is_answered_in_its_place) {
  SESSION;
  ASK("ii", -2, PING);
  CHECK(forwards(&session, message("iisb", 5, GET_DATA, "/zookeeper/securekeeper/x", 0),
                 message("ii", -2, PING)));
  CHECK(answers(&session, message("ili", -2, 0), message("ili", -2, 0)));
  CHECK(answers(&session, message("ili", -2, 0), message("ili", 5, -102)));
}

TEST(the_reserved_node_is_hidden) {
  SESSION;
  ASK("iisb", 1, GET_CHILDREN, "/zookeeper", 0);
  CHECK(answers(&session, message("iliiss", 1, 0, 2, "securekeeper", "quota"),
                message("iliis", 1, 0, 1, "quota")));
  CHECK(answers(&session, message("iliiis", -1, 0, 1, 3, "/zookeeper/securekeeper"), text("")));
}

TEST(a_reply_is_read_for_the_node_that_was_asked_for) {
  SESSION;
  ASK("iisb", 1, GET_DATA, "/other", 0);
  CHECK(answers(&session, message("ilixt", 1, 0, GOLDEN_DATA, 54), INCONSISTENT(1)));
  CHECK(session.notices.size == 1 && session.notices.data[0] == SK_E_INTEGRITY);
}

TEST(a_listing_with_a_child_twice_or_a_stranger_is_refused) {
  const char *second[] = {GOLDEN_CHILD, GOLDEN_APP, ("~" GOLDEN_PENDING), "", "invented"};
  SESSION;
  for (size_t i = 0; i < SK_COUNT(second); i++) {
    ASK("iisb", 1, GET_CHILDREN, "/app", 0);
    CHECK(answers(&session, message("iliiss", 1, 0, 2, GOLDEN_CHILD, second[i]), INCONSISTENT(1)));
  }
}

TEST(a_created_name_must_be_the_prefix_and_a_number) {
  SESSION;
  ASK("iissii", 1, CREATE, "/app/job-", "", 0, 2);
  ASK("iissii", 2, CREATE, "/app/job", "", 0, 2);
  ASK("iissii", 3, CREATE, "/app/job-", "", 0, 0);
  CHECK(answers(&session, message("ilis", 1, 0, "/" GOLDEN_APP "/" GOLDEN_NUMBERED),
                message("ilis", 1, 0, "/app/job-0000000042")));
  CHECK(answers(&session, message("ilis", 2, 0, "/" GOLDEN_APP "/" GOLDEN_NUMBERED),
                INCONSISTENT(2)));
  CHECK(answers(&session, message("ilis", 3, 0, "/" GOLDEN_APP "/" GOLDEN_NUMBERED),
                INCONSISTENT(3)));
}

TEST(a_second_reply_ends_the_session) {
  SESSION;
  ASK("iisb", 1, GET_DATA, "/app", 0);
  CHECK(answers(&session, message("ili", 1, -101), message("ili", 1, -101)));
  CHECK(closes(&session, message("ilixt", 1, 0, GOLDEN_DATA, 54), SK_E_UNSOLICITED));
}

TEST(a_reply_with_trailing_bytes_ends_the_session) {
  SESSION;
  ASK("iisb", 1, GET_DATA, "/app", 0);
  CHECK(closes(&session, message("ilixti", 1, 0, GOLDEN_DATA, 54, 0), SK_E_MALFORMED));
}

TEST(a_part_of_a_multi_answered_as_another_type_ends_the_session) {
  SESSION;
  ASK("iiibisiibi", 1, MULTI, 2, 0, -1, "/app", -1, -1, 1, -1);
  CHECK(closes(&session, message("iliibixtibi", 1, 0, GET_DATA, 0, 0, GOLDEN_DATA, 54, -1, 1, -1),
               SK_E_MALFORMED));
}

TEST(a_plain_create_in_a_multi_cannot_be_answered_with_a_stat) {
  SESSION;
  ASK("iiibissiiibi", 1, MULTI, CREATE, 0, -1, "/app", "", 0, 0, -1, 1, -1);
  CHECK(closes(&session, message("iliibistibi", 1, 0, 15, 0, 0, "/" GOLDEN_APP, 48, -1, 1, -1),
               SK_E_MALFORMED));
}

TEST(a_built_in_node_is_no_ephemeral) {
  SESSION;
  ASK("iis", 1, 103, "/");
  CHECK(answers(&session, message("iliis", 1, 0, 1, "/zookeeper/config"), INCONSISTENT(1)));
}

TEST(an_invented_event_ends_the_session) {
  SESSION;
  CHECK(closes(&session, message("iliiis", -1, 0, 1, 3, "/invented"), SK_E_INTEGRITY));
}

TEST(messages_may_arrive_a_byte_at_a_time) {
  SESSION;
  sk_buffer *out = test_buffer();
  sk_bytes request = message("iisb", 1, GET_DATA, "/app", 0);
  for (sk_bytes byte; sk_take(&request, 1, &byte) == SK_OK;) {
    CHECK(out->size == 0);
    CHECK_OK(from_client(&session, byte, out));
  }
  CHECK(holds(out, message("iisb", 1, GET_DATA, "/" GOLDEN_APP, 0)));
  CHECK(from_client(&session, hex("00000401"), out) == SK_E_REQUEST_TOO_LONG);
}

/* Puts in force, under a new serial, a policy of one rule for anyone on /NAME and all below it. */
static void allow_only(const char *name, int rights) {
  sk_bytes table = message("iisiiisiiiii", 2, 0, "", 1, 0, 0, name, 0, 0, 12, 1, rights | 256);
  sk_bytes length;
  sk_buffer *whole = test_buffer();
  CHECK_OK(sk_take(&table, 4, &length));
  CHECK_OK(sk_buffer_append(whole, table));
  CHECK_OK(sk_buffer_append_u32(whole, 0));
  sk_policy_free(&test_bundle()->policy);
  CHECK_OK(sk_policy_init(&test_bundle()->policy, sk_buffer_from(whole, 0), 0));
  test_bundle()->serial++;
}

TEST(names_that_a_client_may_not_see_are_left_out_wherever_the_host_plants_them) {
  SESSION;
  allow_only("other", 63);
  ASK("iisb", 1, GET_CHILDREN, "/", 0);
  CHECK(answers(&session, message("iliis", 1, 0, 1, GOLDEN_APP), message("ilii", 1, 0, 0)));
  ASK("iis", 2, 103, "/");
  CHECK(answers(&session, message("iliis", 2, 0, 1, "/" GOLDEN_APP), message("ilii", 2, 0, 0)));
  CHECK(
      answers(&session, message("iliiis", -1, 0, 1, 3, "/" GOLDEN_APP "/" GOLDEN_CHILD), text("")));
  CHECK(
      answers(&session, message("iliiis", -1, 0, 1, 3, "/zookeeper/quota/" GOLDEN_APP), text("")));
  ASK("iis", 3, 9, "/other");
  CHECK(answers(&session, message("ilis", 3, 0, "/" GOLDEN_APP), INCONSISTENT(3)));
  ASK("iisb", 4, GET_DATA, "/other", 0);
  CHECK(answers(&session, message("ilixt", 4, 0, GOLDEN_DATA, 54), INCONSISTENT(4)));
}

TEST(a_denied_request_never_goes_out_and_a_multi_is_denied_whole) {
  SESSION;
  allow_only("app", 2);
  CHECK(forwards(&session, message("iissi", 1, 5, "/app", "x", -1), message("ii", -2, PING)));
  CHECK(forwards(&session,
                 message("iiibisbibisbibi", 2, 22, GET_DATA, 0, -1, "/app", 0, GET_DATA, 0, -1,
                         "/b", 0, -1, 1, -1),
                 message("ii", -2, PING)));
  CHECK(forwards(&session, message("iilissii", -8, 101, 2, "/b", "/app", 0, 0),
                 message("iilisii", -8, 101, 1, "/" GOLDEN_APP, 0, 0)));
}

TEST(a_read_that_the_host_holds_back_meets_the_policy_of_its_reply) {
  SESSION;
  ASK("iisb", 1, GET_DATA, "/app", 0);
  allow_only("app", 1);
  CHECK(answers(&session, message("ilixt", 1, 0, GOLDEN_DATA, 54), message("ili", 1, -102)));
}

TEST(a_damaged_policy_table_is_refused_or_harmless) {
  SESSION;
  allow_only("app", 63);
  sk_bytes table = {test_bundle()->policy.groups.data - 8, 55};
  int accepted = 0;
  for (int round = 0; round < 20000; round++) {
    SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
    SK_CLEANUP(sk_client_free) sk_client client = {0};
    SK_LOCAL_BUFFER(copy);
    const sk_node node = {.place = SK_PLACE_ORDINARY};
    CHECK_OK(sk_buffer_append(&copy, table));
    copy.data[test_random(55)] = (uint8_t)test_random(round % 2 ? 4 : 256);
    if (sk_policy_init(&policy, sk_buffer_from(&copy, 0), 0) == SK_OK) {
      accepted++;
      CHECK_OK(sk_client_bind(&client, &policy));
      CHECK(sk_policy_decide(&policy, &client, &node, text("/elsewhere/x"), (sk_demand){2}) ==
            SK_DENIED);
    }
  }
  CHECK(accepted > 1000 && accepted < 19000);
}

static sk_bytes mutated(sk_bytes original) {
  sk_buffer *copy = test_buffer();
  CHECK_OK(sk_buffer_append(copy, original));
  for (uint32_t changes = test_random(3); changes > 0; changes--) {
    copy->data[4 + test_random((uint32_t)copy->size - 4)] =
        (uint8_t)(test_random(2) ? test_random(24) : 255);
  }
  return sk_buffer_from(copy, 0);
}

TEST(damaged_messages_never_leak_a_payload_or_break_memory) {
  const sk_bytes requests[] = {
      message("iissiissi", 1, CREATE, "/app", "the canary", 1, 31, "digest", "a:b", 2),
      message("iiibissiibi", 1, MULTI, 5, 0, -1, "/app", "the canary", -1, -1, 1, -1),
      message("iisb", 1, GET_CHILDREN, "/app", 0),
      message("iisb", 1, GET_DATA, "/app", 0),
  };
  const sk_bytes replies[] = {
      message("ilis", 1, 0, "/" GOLDEN_APP "/" GOLDEN_NUMBERED),
      message("iliibitibi", 1, 0, 5, 0, 0, 58, -1, 1, -1),
      message("iliiss", 1, 0, 2, GOLDEN_CHILD, GOLDEN_NUMBERED),
      message("ilixt", 1, 0, GOLDEN_DATA, 54),
  };
  int answered = 0;
  for (int round = 0; round < 20000; round++) {
    SESSION;
    uint32_t pick = test_random(SK_COUNT(requests));
    sk_buffer *out = test_buffer();
    sk_bytes request = mutated(requests[pick]);
    bool clear_by_design = sk_load_u32(request.data + 8) == RECONFIG;
    CHECK_OK(from_client(&session, request, out));
    CHECK(clear_by_design || !contains(sk_buffer_from(out, 0), text("canary")));
    answered += from_host(&session, mutated(replies[pick]), test_buffer()) == SK_OK;
  }
  CHECK(answered > 2000 && answered < 18000);
}

TEST(a_reply_or_a_number_of_requests_past_the_limit_ends_the_session) {
  SESSION;
  sk_buffer *pings = test_buffer();
  sk_bytes ping = message("ii", -2, PING);
  for (int i = 0; i < 1 << 18; i++) {
    CHECK_OK(sk_buffer_append(pings, ping));
  }
  CHECK_OK(from_client(&session, sk_buffer_from(pings, 0), test_buffer()));
  CHECK(from_client(&session, ping, test_buffer()) == SK_E_TOO_MANY_REQUESTS);
  CHECK(closes(&session, hex("08000001"), SK_E_REPLY_TOO_LONG));
}

TEST(a_new_node_past_the_greatest_depth_is_refused) {
  SESSION;
  sk_buffer *path = test_buffer();
  session.request_max = 4096;
  for (int depth = 0; depth < 1025; depth++) {
    CHECK_OK(sk_buffer_append(path, text("/d")));
  }
  CHECK_OK(sk_buffer_append(path, hex("00")));
  CHECK(forwards(&session, message("iissii", 1, CREATE, path->data, "", 0, 0),
                 message("ii", -2, PING)));
  CHECK(answers(&session, message("ili", -2, 0), message("ili", 1, -8)));
}

TEST(a_four_letter_word_passes_and_nothing_after_it) {
  SK_CLEANUP(sk_session_free) sk_session session = {0};
  CHECK(forwards(&session, text("stmk1234"), text("")));
  CHECK(forwards(&session, text("5678secret"), text("stmk12345678")));
  CHECK(forwards(&session, text("secret"), text("")));
  CHECK(answers(&session, text("306"), text("306")));
}

TEST(a_create_is_not_answered_with_an_empty_path) {
  SESSION;
  ASK("iissii", 1, CREATE, "/app", "", 0, 0);
  CHECK(answers(&session, message("ilis", 1, 0, ""), INCONSISTENT(1)));
}

TEST(a_multi_is_answered_part_for_part) {
  const sk_bytes replies[] = {message("iliibiibi", 1, 0, 13, 0, 0, -1, 1, -1),
                              message("iliibiibi", 1, 0, 2, 1, 0, -1, 1, -1),
                              message("iliibiibi", 1, 0, 2, 0, 0, -1, 0, -1)};
  for (size_t i = 0; i < SK_COUNT(replies); i++) {
    SESSION;
    ASK("iiibisiibi", 1, MULTI, 2, 0, -1, "/app", -1, -1, 1, -1);
    CHECK(closes(&session, replies[i], SK_E_MALFORMED));
  }
}

TEST(no_event_comes_before_the_first_request) {
  SK_CLEANUP(sk_session_free) sk_session session = {0};
  CHECK(closes(&session, message("iliiis", -1, 0, 1, 3, "/" GOLDEN_APP), SK_E_UNSOLICITED));
}

TEST(a_stat_with_too_little_data_for_a_payload_is_refused) {
  SESSION;
  ASK("iisb", 1, 3, "/app", 0);
  CHECK(answers(&session, message("ilit", 1, 0, 47), INCONSISTENT(1)));
}

static bool acl_id_becomes(const char *scheme, const char *id, const char *stored) {
  SESSION;
  return forwards(&session, message("iisiissi", 1, SET_ACL, "/", 1, 31, scheme, id, -1),
                  message("iisiissi", 1, SET_ACL, "/", 1, 31, scheme, stored, -1));
}

TEST(an_acls_id_goes_out_in_clear_only_for_the_world_or_a_scheme_that_the_owner_lists) {
  CHECK(acl_id_becomes("world", "anyone", "anyone"));
  CHECK(acl_id_becomes("ip", "192.0.2.1", "192.0.2.1"));
  CHECK(acl_id_becomes("digest", "alice", GOLDEN_USER));
}

TEST(ephemerals_are_those_that_start_with_the_prefix) {
  const sk_bytes stored = message("iliis", 1, 0, 1, "/" GOLDEN_APP);
  SESSION;
  ASK("iis", 1, GET_EPHEMERALS, "/ap");
  CHECK(answers(&session, stored, message("iliis", 1, 0, 1, "/app")));
  ASK("iis", 1, GET_EPHEMERALS, " / ");
  CHECK(answers(&session, stored, message("iliis", 1, 0, 1, "/app")));
  ASK("iis", 1, GET_EPHEMERALS, "/other");
  CHECK(answers(&session, stored, message("ilii", 1, 0, 0)));
}

TEST(an_invalid_path_is_no_ephemeral) {
  SESSION;
  sk_buffer *stored = test_buffer();
  sk_node node;
  CHECK_OK(sk_path_encrypt(&test_bundle()->keys, text("/app/.."), false, stored, &node));
  CHECK_OK(sk_buffer_append(stored, hex("00")));
  ASK("iis", 1, GET_EPHEMERALS, "/");
  CHECK(answers(&session, message("iliis", 1, 0, 1, stored->data), INCONSISTENT(1)));
}

TEST(a_null_in_a_listing_ends_the_session) {
  SESSION;
  ASK("iisb", 1, GET_CHILDREN, "/app", 0);
  CHECK(closes(&session, message("iliii", 1, 0, 1, -1), SK_E_MALFORMED));
}

TEST(a_null_among_ephemerals_ends_the_session) {
  SESSION;
  ASK("iis", 1, GET_EPHEMERALS, "/");
  CHECK(closes(&session, message("iliii", 1, 0, 1, -1), SK_E_MALFORMED));
}

TEST(a_reply_to_a_multi_with_trailing_bytes_ends_the_session) {
  SESSION;
  ASK("iiibisiibi", 1, MULTI, 2, 0, -1, "/app", -1, -1, 1, -1);
  CHECK(closes(&session, message("iliibiibii", 1, 0, 2, 0, 0, -1, 1, -1, 0), SK_E_MALFORMED));
}

TEST(an_event_with_trailing_bytes_ends_the_session) {
  SESSION;
  CHECK(closes(&session, message("iliiisi", -1, 0, 1, 3, "/" GOLDEN_APP, 0), SK_E_MALFORMED));
}

TEST(a_container_or_a_create2_in_a_multi_cannot_be_answered_without_a_stat) {
  const struct {
    int opcode, mode;
  } creates[] = {{CREATE, 4}, {CREATE2, 0}};
  for (size_t i = 0; i < SK_COUNT(creates); i++) {
    SESSION;
    ASK("iiibissiiibi", 1, MULTI, creates[i].opcode, 0, -1, "/app", "", 0, creates[i].mode, -1, 1,
        -1);
    CHECK(closes(&session, message("iliibisibi", 1, 0, CREATE, 0, 0, "/" GOLDEN_APP, -1, 1, -1),
                 SK_E_MALFORMED));
  }
}

TEST(only_stmk_has_an_argument_that_passes) {
  SK_CLEANUP(sk_session_free) sk_session session = {0};
  CHECK(forwards(&session, text("ruok and a secret"), text("ruok")));
}

TEST(the_hosts_digest_algorithm_must_be_a_known_name_that_ends_within_its_field) {
  const char *settings[] = {
      "00000400000000005348413100", /* an empty field, and "SHA1" after it */
      "00000400000000045348413100", /* "SHA1", and its NUL after the field */
      "00000400000000055348413000", /* "SHA0" */
  };
  for (size_t i = 0; i < SK_COUNT(settings); i++) {
    SK_CLEANUP(sk_session_free) sk_session session = {0};
    CHECK(sk_session_init(&session, hex(settings[i])) == SK_E_MALFORMED);
  }
}
