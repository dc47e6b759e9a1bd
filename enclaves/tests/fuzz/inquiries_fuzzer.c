/*
 * Any bytes from the host in answer to an inquiry, starting from true answers. A client gets the
 * true versions or an error, and never hears that one is absent. It gets no forgotten version, and
 * no receipt for another's write of a path of which it is no admin.
 */
#include "archives.h"
#include "fuzzer.h"

enum { ERROR_AT = 12 };

/* /app gets a value at each zxid from 2 to 5, and the first is forgotten. */
static const struct {
  const char *path;
  int64_t zxid;
  char key;
  enum { THE_TRUTH, ANY_RECEIPT, NOTHING } gets;
} CASES[] = {{VERSIONS "list/app", ALL_VERSIONS, 'b', THE_TRUTH},
             {VERSIONS "0x3/app", 3, 'b', THE_TRUTH},
             {VERSIONS "0x5/app", 5, 'b', THE_TRUTH},
             {VERSIONS "0x2/app", 2, 'b', NOTHING},
             {RECEIPTS "0x3", 3, 'a', ANY_RECEIPT},
             {RECEIPTS "0x3", 3, 'b', NOTHING}};

/* Making these takes far longer than one input. */
static struct {
  sk_bundle *bundle;
  sk_progress progress;
  sk_buffer answers[SK_COUNT(CASES)], truths[SK_COUNT(CASES)];
} past;

/* What the client gets for `answer`. */
static sk_bytes inquire(size_t index, sk_bytes answer) {
  SK_CLEANUP(sk_session_free) sk_session session = connected(fuzz_bundle());
  sk_buffer *out = test_buffer();
  const int opcode = CASES[index].zxid == ALL_VERSIONS ? SK_OP_GET_CHILDREN2 : SK_OP_GET_DATA;
  session.progress = past.progress;
  CHECK_OK(sk_buffer_append_field(&session.client.facts, SK_FACT_WRITER,
                                  writer_of(CASES[index].key, "")));
  CHECK_OK(
      sk_buffer_append(&session.from_client, message("iisb", XID, opcode, CASES[index].path, 0)));
  CHECK_OK(sk_session_requests(&session, past.bundle, test_buffer()));
  CHECK_OK(sk_buffer_append(&session.from_host, answer));
  const sk_error ended = sk_session_replies(&session, past.bundle, out);
  CHECK(ended != SK_E_MEMORY && ended != SK_E_CRYPTO);
  return sk_buffer_from(out, 0);
}

static sk_bytes true_answer(const scene *at, size_t index) {
  if (sk_starts_with(text(CASES[index].path), text(RECEIPTS))) {
    return proved(text(""), receipt_reply(archived_at(at, CASES[index].zxid), ACLS_OF_ALL_ALLOW));
  }
  const versions_answer answer = versions_of(at, "/app", CASES[index].zxid);
  return proved(answer.proof, versions_reply(&answer));
}

static void prepare(void) {
  const char *values[] = {"one", "two", "three", "four"};
  SCENE(TABLE({"/app", SK_RIGHT_READ | SK_RIGHT_CREATE | SK_RIGHT_WRITE}),
        TABLE({"/app", SK_MARK_KEEP}));
  for (size_t i = 0; i < SK_COUNT(values); i++) {
    put_value(at, "/app", values[i]);
  }
  commit_intent(at, SUCCESS, forget_intent(3, stored("/app")));
  past.progress = at->session.progress;
  SK_SWAP(past.bundle, at->bundle);
  for (size_t i = 0; i < SK_COUNT(CASES); i++) {
    const sk_bytes answer = true_answer(at, i);
    const sk_bytes truth = body_of(inquire(i, answer));
    CHECK((sk_load_u32(truth.data + ERROR_AT) != 0) == (CASES[i].gets == NOTHING));
    CHECK_OK(sk_buffer_append(&past.answers[i], answer));
    CHECK_OK(sk_buffer_append(&past.truths[i], truth));
  }
}

static void check_reply(size_t index, sk_bytes reply) {
  const int32_t code = (int32_t)sk_load_u32(reply.data + ERROR_AT);
  const sk_bytes body = {reply.data + ERROR_AT, reply.size - ERROR_AT};
  if (code != 0) {
    CHECK(body.size == sizeof code && (code != SK_ZK_NO_NODE || CASES[index].gets != THE_TRUTH));
  } else if (CASES[index].gets != ANY_RECEIPT) {
    CHECK(sk_equal(body, sk_buffer_from(&past.truths[index], ERROR_AT)));
  }
}

void fuzz(sk_bytes input) {
  const size_t index = fuzz_byte(&input) % SK_COUNT(CASES);
  if (!past.bundle) {
    prepare();
  }
  for (sk_bytes rest = inquire(index, input); rest.size > 0;) {
    const sk_bytes reply = take_message(&rest);
    if (sk_load_u32(reply.data) == XID) { /* the others are events */
      check_reply(index, reply);
    }
  }
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  prepare();
  for (size_t i = 0; i < SK_COUNT(CASES); i++) {
    const uint8_t index[] = {(uint8_t)i};
    add(joined(SK_ARRAY(index), sk_buffer_from(&past.answers[i], 0)));
  }
}
