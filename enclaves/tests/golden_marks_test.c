/* The bytes of notes, effects and receipts, which archives and clients keep. */
#include "golden_marks.h"

#include "archives.h"

#define APP "/" GOLDEN_APP

/* A bundle has that field with this very tag. */
static sk_bytes golden_marks(void) {
  sk_bytes field = hex(GOLDEN_MARKS_FIELD);
  sk_bytes table;
  uint32_t tag;
  CHECK_OK(sk_take_field(&field, &tag, &table));
  CHECK(tag == (SK_MUST_UNDERSTAND | SK_FIELD_MARKS));
  return table;
}

static const archived *commit_multi(scene *at) {
  put_value(at, "/app", "secret");
  const sk_bytes multi =
      message("ii" PART "ssi" PART "ssii" PART, XID, SK_OP_MULTI, OP_SET_DATA, 0, -1, "/app",
              "other", 0, SK_OP_CREATE, 0, -1, "/app/job-", "work", 0, 2, END);
  commit_intent(at, SUCCESS, intent_behind(to_host(at, multi)));
  return archived_at(at, 3);
}

static uint32_t marks_of(const sk_bundle *bundle, const char *path) {
  const sk_node node = {.place = SK_PLACE_ORDINARY};
  uint32_t found = 0;
  for (uint32_t mark = SK_MARK_KEEP; mark <= SK_MARK_LOG; mark *= 2) {
    const sk_demand demand = {.rights = mark};
    found |=
        sk_policy_decide(&bundle->marks, &bundle->anyone, &node, text(path), demand) > 0 ? mark : 0;
  }
  return found;
}

TEST(golden_marks_of_a_bundle) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  CHECK_OK(sk_bundle_new(joined(verified_bundle()->fields, hex(GOLDEN_MARKS_FIELD)), &bundle));
  CHECK(marks_of(bundle, "/app") == (SK_MARK_KEEP | SK_MARK_LOG));
  CHECK(marks_of(bundle, "/app/child") == SK_MARK_LOG && marks_of(bundle, "/other") == 0);
  CHECK(marks_of(bundle, RECEIPTS "0x2") == SK_MARK_LOG);
}

TEST(golden_intent_of_a_create_with_its_note) {
  SCENE(NO_TABLE, golden_marks());
  CHECK(
      sk_equal(archived_at(at, put_value(at, "/app", "secret"))->intent, hex(GOLDEN_NOTED_INTENT)));
  CHECK(sk_equal(noted_in(hex(GOLDEN_NOTED_INTENT)).plain, hex(GOLDEN_NOTE)));
}

TEST(golden_intent_of_a_logged_read) {
  SCENE(NO_TABLE, golden_marks());
  CHECK(sk_equal(intent_behind(body_of(to_host(at, get_data("/app")))), hex(GOLDEN_READ_INTENT)));
}

TEST(golden_effects_of_a_multi_and_the_head_after_them) {
  SCENE(NO_TABLE, golden_marks());
  CHECK(sk_equal(commit_multi(at)->effects, hex(GOLDEN_MULTI_EFFECTS)));
  CHECK(sk_equal(SK_ARRAY(at->ledger->now.head), hex(GOLDEN_MULTI_HEAD)));
}

TEST(golden_order_to_forget_with_its_effects_and_the_head_after_them) {
  SCENE(NO_TABLE, golden_marks());
  commit_multi(at);
  CHECK(sk_equal(forget_intent(3, APP), hex(GOLDEN_FORGET_INTENT)));
  commit_intent(at, SUCCESS, hex(GOLDEN_FORGET_INTENT));
  CHECK(sk_equal(archived_at(at, 4)->effects, hex(GOLDEN_FORGET_EFFECTS)));
  CHECK(sk_equal(SK_ARRAY(at->ledger->now.head), hex(GOLDEN_FORGET_HEAD)));
}

TEST(golden_extra_line_of_a_receipt) {
  SCENE(NO_TABLE, golden_marks());
  const archived *write = archived_at(at, put_value(at, "/app", "secret"));
  commit_log(at, to_host(at, get_data(RECEIPTS "0x2")));
  CHECK_OK(from_host(at, text(""), receipt_reply(write, ACLS_DENY)));
  CHECK(contains(at->heard, sized(text("c2sp.org/tlog-proof@v1\n" GOLDEN_RECEIPT_EXTRA
                                       "\n" INCLUSION_PROOF))));
}

/* Replicas of different releases must agree on it. */
TEST(golden_secret_of_an_eras_replicas) {
  sk_ledger *ledger = empty_ledger();
  CHECK_OK(
      tell(ledger, SK_FRAME_RECORDS, record_of((sk_record){.kind = SK_RECORD_PLAIN}, text(""))));
  CHECK(sk_equal(answer_to(ledger, SK_FRAME_RESUME, hex(GOLDEN_ERA)), hex(GOLDEN_REPLICAS_SECRET)));
}
