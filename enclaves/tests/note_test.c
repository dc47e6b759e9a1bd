/* The notes and marks in the intents of writes. */
#include "certificate.h"
#include "scenes.h"

#define SET(path, value) message("iissi", XID, OP_SET_DATA, path, value, -1)

static noted note_for(scene *at, sk_bytes request) {
  return noted_in(intent_behind(to_host(at, request)));
}

TEST(a_note_names_the_writer_the_operation_the_path_and_the_hash_of_the_payload) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const noted note = note_for(at, SET("/app", "secret"));
  CHECK(note.head.type == SK_INTENT_NOTED && note.kind == SK_NOTE_WRITE);
  CHECK(sk_equal(note.writer, writer_of('a', "alice")));
  CHECK(sk_equal(note.deeds, deed_of((sk_deed){OP_SET_DATA}, "/app", "secret")));
}

TEST(the_note_of_a_multi_has_a_deed_for_each_part) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const noted note =
      note_for(at, message("ii" PART "ssii" PART "si" PART "si" PART, XID, SK_OP_MULTI,
                           SK_OP_CREATE, 0, -1, "/job-", "work", 0, 2, SK_OP_CHECK, 0, -1, "/a", 3,
                           OP_DELETE, 0, -1, "/b", -1, END));
  CHECK(sk_equal(note.deeds, joined(deed_of((sk_deed){SK_OP_CREATE, true}, "/job-", "work"),
                                    joined(deed_of((sk_deed){SK_OP_CHECK}, "/a", NULL),
                                           deed_of((sk_deed){OP_DELETE}, "/b", NULL)))));
}

TEST(a_null_payload_has_the_hash_of_no_bytes) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const noted note = note_for(at, message("iisii", XID, OP_SET_DATA, "/app", -1, -1));
  CHECK(sk_equal(note.deeds, deed_of((sk_deed){OP_SET_DATA}, "/app", "")));
}

TEST(the_host_sees_nothing_of_a_note) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  uint8_t hash[SK_HASH_SIZE];
  const sk_bytes sent = to_host(at, SET("/app", "secret"));
  CHECK_OK(sk_sha256(text("secret"), hash));
  CHECK(!contains(sent, text("alice")) && !contains(sent, text("/app")));
  CHECK(!contains(sent, SK_ARRAY(hash)) && !contains(sent, noted_in(intent_behind(sent)).salt));
}

TEST(the_length_of_a_note_is_a_multiple_of_64) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  char path[80] = "/";
  for (size_t size = 1; size + 1 < sizeof path; size++) {
    path[size] = 'x';
    CHECK(note_for(at, SET(path, "")).plain.size % 64 == 0);
  }
}

TEST(no_two_notes_have_the_same_salt) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  const sk_bytes first = note_for(at, SET("/app", "secret")).salt;
  CHECK(!sk_equal(first, note_for(at, SET("/app", "secret")).salt));
  at->session.progress.written = 0; /* as on another connection */
  at->session.progress.open.bytes[0] ^= 1;
  CHECK(!sk_equal(first, note_for(at, SET("/app", "secret")).salt));
}

TEST(each_of_two_writes_that_arrive_together_has_only_its_own_note) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  sk_bytes sent = to_host(at, joined(SET("/a", "1"), SET("/b", "2")));
  take_message(&sent);
  const noted second = noted_in(intent_behind(take_message(&sent)));
  CHECK(sk_equal(second.deeds, deed_of((sk_deed){OP_SET_DATA}, "/b", "2")));
  CHECK(second.head.number == 1 && second.steps.size == sizeof(sk_step) + 4 + strlen(stored("/b")));
}

TEST(without_a_table_of_marks_an_intent_has_no_note) {
  SCENE(NO_TABLE, NO_TABLE);
  const sk_bytes sent = to_host(at, message("iissii", XID, SK_OP_CREATE, "/app", "secret", 0, 0));
  CHECK(sk_equal(intent_behind(sent), hex(GOLDEN_CREATE_INTENT)));
}

TEST(marks_mean_nothing_in_a_deployment_without_witnesses) {
  SCENE(TABLE({"/app", SK_RIGHT_READ}), TABLE({"/**", SK_MARK_LOG | SK_MARK_KEEP}));
  const sk_bytes ping = message("ii", SK_XID_PING, SK_OP_PING);
  at->bundle->keys.witnesses = 0;
  CHECK(sk_equal(to_host(at, get_data("/app")), get_data(stored("/app"))));
  CHECK(sk_equal(to_host(at, get_data("/denied")), ping));
  CHECK(sk_equal(to_host(at, get_data("/zookeeper/securekeeper/receipts/0x2")), ping));
}

TEST(a_write_of_a_client_of_whom_nothing_is_known_ends_the_session) {
  SCENE(NO_TABLE, EMPTY_TABLE);
  sk_buffer *out = test_buffer();
  sk_buffer_truncate(&at->session.client.facts, 0);
  CHECK_OK(sk_buffer_append(&at->session.from_client, SET("/app", "")));
  CHECK(sk_session_requests(&at->session, at->bundle, out) == SK_E_MISUSE && out->size == 0);
}

TEST(a_writer_is_the_hash_of_a_certificates_key_and_its_subject) {
  const mbedtls_x509_crt certificate = {.pk_raw = {.len = 3, .p = (uint8_t *)"key"},
                                        .subject_raw = {.len = 7, .p = (uint8_t *)"subject"}};
  sk_buffer *facts = test_buffer();
  uint8_t hash[SK_HASH_SIZE];
  CHECK_OK(sk_sha256(text("key"), hash));
  CHECK_OK(sk_certificate_facts(&certificate, facts));
  CHECK(sk_field_has(sk_buffer_from(facts, 0), (sk_field)SK_FACT_WRITER,
                     joined(SK_ARRAY(hash), text("subject"))));
}

static uint8_t action_for(scene *at, sk_bytes request) {
  const sk_bytes steps = note_for(at, request).steps;
  CHECK(steps.size > 0);
  return steps.data[0];
}

TEST(a_step_is_marked_only_if_the_policy_keeps_its_path) {
  SCENE(NO_TABLE, TABLE({"/kept/*", SK_MARK_KEEP}, {"/logged", SK_MARK_LOG}));
  const sk_bytes numbered = message("iissii", XID, SK_OP_CREATE, "/kept/job-", "", 0, 2);
  CHECK(action_for(at, SET("/kept/a", "")) == (SK_RIGHT_WRITE | SK_MARK_KEEP));
  CHECK(action_for(at, numbered) == (SK_RIGHT_CREATE | SK_MARK_KEEP));
  CHECK(action_for(at, SET("/kept", "")) == SK_RIGHT_WRITE);
  CHECK(action_for(at, SET("/logged", "")) == SK_RIGHT_WRITE);
  CHECK(action_for(at, message("iis", XID, SK_OP_SYNC, "/kept/a")) == 0);
}

TEST(no_quota_and_no_configuration_is_kept) {
  SCENE(NO_TABLE, TABLE({"/**", SK_MARK_KEEP}));
  CHECK(action_for(at, SET("/zookeeper/quota/a/zookeeper_limits", "count=1")) == SK_RIGHT_WRITE);
  CHECK(action_for(at, SET("/zookeeper/config", "")) == 0);
}

TEST(a_narrowed_bundle_still_has_all_its_marks) {
  SCENE(TABLE({"/**", SK_RIGHT_READ | SK_RIGHT_WRITE}),
        TABLE({"/kept", SK_MARK_KEEP}, {"/logged", SK_MARK_LOG}));
  CHECK_OK(sk_bundle_narrow(at->bundle, &at->session.client));
  CHECK(action_for(at, SET("/kept", "")) == (SK_RIGHT_WRITE | SK_MARK_KEEP));
  CHECK(action_for(at, SET("/other", "")) == SK_RIGHT_WRITE);
  CHECK(noted_in(intent_behind(body_of(to_host(at, get_data("/logged"))))).kind == SK_NOTE_READ);
}

TEST(a_bundle_whose_marks_are_malformed_is_refused) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  const sk_bytes marks = field_of(SK_FIELD_MARKS, joined(EMPTY_TABLE, hex("00")));
  CHECK(sk_bundle_new(joined(verified_bundle()->fields, marks), &bundle) == SK_E_MALFORMED);
}
