/* A client's memory of its last replies changes no answer. */
#include "check.h"

enum { GET_DATA = 4, GET_ACL = 6, GET_CHILDREN = 8, PING = 11, GET_CHILDREN2 = 12 };

#define SESSION SK_CLEANUP(sk_session_free) sk_session session = connected(test_bundle())
#define INCONSISTENT message("ili", 1, -3)

/* What the client gets for `request` if the host answers it with `reply`. */
static sk_bytes result_of(sk_session *session, sk_bytes request, sk_bytes reply) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append(&session->from_client, request));
  CHECK_OK(sk_session_requests(session, test_bundle(), test_buffer()));
  CHECK_OK(sk_buffer_append(&session->from_host, reply));
  return sk_session_replies(session, test_bundle(), out) == SK_OK ? sk_buffer_from(out, 0)
                                                                  : text("closed");
}

static bool gives(sk_session *session, int opcode, const char *path, sk_bytes reply,
                  sk_bytes expected) {
  return sk_equal(result_of(session, message("iisb", 1, opcode, path, 0), reply), expected);
}

static sk_bytes stored_value(void) { return message("ilixt", 1, 0, GOLDEN_DATA, 54); }
static sk_bytes plain_value(void) { return message("ilist", 1, 0, "secret", 6); }

TEST(a_repeated_value_needs_no_key) {
  SESSION;
  CHECK(gives(&session, GET_DATA, "/app", stored_value(), plain_value()));
  test_bundle()->keys.payload_count = 1; /* only the retired key is left */
  CHECK(gives(&session, GET_DATA, "/app", stored_value(), plain_value()));
  test_bundle()->serial++;
  CHECK(gives(&session, GET_DATA, "/app", stored_value(), text("closed")));
  test_bundle()->keys.payload_count = 2;
}

TEST(a_repeated_value_with_any_byte_changed_is_checked_anew) {
  SESSION;
  for (size_t i = 24 + 8; i < 24 + 54; i++) { /* from its nonce to its tag */
    sk_buffer *forged = test_buffer();
    CHECK(gives(&session, GET_DATA, "/app", stored_value(), plain_value()));
    CHECK_OK(sk_buffer_append(forged, stored_value()));
    forged->data[i] ^= 1;
    CHECK(gives(&session, GET_DATA, "/app", sk_buffer_from(forged, 0), INCONSISTENT));
  }
}

TEST(a_remembered_value_answers_no_other_node_or_operation) {
  SESSION;
  for (char name[] = "/a"; name[1] <= 'z'; name[1]++) { /* some share its slot */
    CHECK(gives(&session, GET_DATA, "/app", stored_value(), plain_value()));
    CHECK(gives(&session, GET_DATA, name, stored_value(), INCONSISTENT));
  }
  CHECK(gives(&session, GET_DATA, "/zookeeper/quota/app", stored_value(), INCONSISTENT));
  CHECK(gives(&session, GET_ACL, "/app", stored_value(), text("closed")));
}

TEST(a_part_of_a_remembered_reply_is_no_reply) {
  SESSION;
  CHECK(gives(&session, GET_DATA, "/app", stored_value(), plain_value()));
  CHECK(gives(&session, GET_DATA, "/app", message("ilix", 1, 0, GOLDEN_DATA), text("closed")));
}

/* A listing of /app with 200 children, as the host has it or as the client gets it. */
static sk_bytes long_listing(bool stored) {
  sk_buffer *reply = test_buffer();
  CHECK_OK(sk_buffer_append(reply, message("ilii", 1, 0, 200)));
  for (int i = 0; i < 200; i++) {
    const char path[] = {'/', 'a', 'p', 'p', '/', (char)('a' + i / 20), (char)('a' + i % 20), 0};
    sk_buffer *encrypted = test_buffer();
    sk_node node;
    CHECK_OK(sk_path_encrypt(&test_bundle()->keys, text(path), false, encrypted, &node));
    CHECK_OK(sk_buffer_append_sized(
        reply, stored ? sk_buffer_from(encrypted, strlen("/" GOLDEN_APP "/")) : text(path + 5)));
  }
  sk_store_u32(reply->data, (uint32_t)reply->size - 4);
  return sk_buffer_from(reply, 0);
}

TEST(a_long_listing_is_kept_from_its_second_time_until_the_client_idles) {
  SESSION;
  session.recent.takes_large = true;
  for (int time = 1; time <= 3; time++) {
    CHECK(gives(&session, GET_CHILDREN, "/app", long_listing(true), long_listing(false)));
    CHECK((session.recent.large.bodies.size > 0) == (time > 1));
  }
  CHECK(sk_equal(result_of(&session, message("ii", -2, PING), message("ili", -2, 0)),
                 message("ili", -2, 0)));
  CHECK(session.recent.large.bodies.capacity == 0);
}

TEST(a_long_listing_takes_memory_only_where_allowed_and_until_another_comes) {
  SESSION;
  for (int time = 1; time <= 4; time++) {
    session.recent.takes_large = time > 2;
    CHECK(gives(&session, GET_CHILDREN, "/app", long_listing(true), long_listing(false)));
    CHECK((session.recent.large.bodies.size > 0) == (time > 2));
  }
  CHECK(gives(&session, GET_CHILDREN, "/other", long_listing(true), INCONSISTENT));
  CHECK(session.recent.large.bodies.capacity == 0);
}

TEST(a_listing_without_a_stat_does_not_answer_a_request_for_one_with) {
  const sk_bytes stored = message("iliis", 1, 0, 1, GOLDEN_APP);
  SESSION;
  CHECK(gives(&session, GET_CHILDREN, "/", stored, message("iliis", 1, 0, 1, "app")));
  CHECK(gives(&session, GET_CHILDREN2, "/", stored, text("closed")));
}
