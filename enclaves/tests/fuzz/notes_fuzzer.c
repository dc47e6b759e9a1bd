/*
 * Any request from a client under a bundle with marks. Each intent has a note that names the
 * client, and the ledger takes it as a failed write. A read of a logged path reaches the host only
 * behind its entry in the access log, and a denied request leaves no step.
 */
#include "archives.h"
#include "dialogues.h"
#include "fuzzer.h"

enum { ALL_RIGHTS = 2 * SK_RIGHT_ADMIN - 1 };

static bool is_about_app(const sk_pending *request) {
  return request->operation && request->operation->rights && holds(&request->path, text("/app"));
}

static bool reads_app(const sk_pending *request) {
  bool about = is_about_app(request);
  for (const sk_pending *part = request->parts; part; part = part->next) {
    about |= is_about_app(part);
  }
  return about && !request->refusal && request->operation && request->operation->traits & SK_READS;
}

void fuzz(sk_bytes input) {
  SCENE(TABLE({"/app/**", ALL_RIGHTS}, {"/open", ALL_RIGHTS}),
        TABLE({"/app", SK_MARK_KEEP | SK_MARK_LOG}, {"/open", SK_MARK_KEEP},
              {"/denied/**", SK_MARK_LOG}, LOG_RECEIPTS));
  sk_buffer *out = test_buffer();
  const sk_block sum = at->ledger->sum;
  CHECK_OK(sk_buffer_append_sized(&at->session.from_client, input));
  const sk_error ended = sk_session_requests(&at->session, at->bundle, out);
  const bool is_read = ended == SK_OK && reads_app(at->session.pending.last);
  if (at->session.progress.written == 0) {
    CHECK(!is_read);
    return;
  }
  CHECK(ended == SK_OK && at->session.progress.written == 1);
  sk_bytes sent = sk_buffer_from(out, 0);
  const sk_bytes intent = intent_behind(take_message(&sent));
  const noted note = noted_in(intent);
  CHECK(sk_equal(note.writer, writer_of('a', "alice")));
  CHECK((note.kind == SK_NOTE_READ) == (sent.size > 0));
  CHECK(!is_read || (note.kind == SK_NOTE_READ && contains(note.deeds, sized(text("/app")))));
  CHECK(note.kind != SK_NOTE_DENIED || note.steps.size == 0);
  commit_intent(at, (sk_txn){.error = SK_ZK_BAD_ARGUMENTS, .failing = 255, .told = 256}, intent);
  CHECK(at->archive[0].effects.size == 0);
  CHECK(sk_block_equal(&sum, sum_but_for_last_write(at->ledger).bytes));
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  const char *paths[] = {"/open",
                         "/denied",
                         VERSIONS "0x2a/app",
                         VERSIONS "0xF/open",
                         VERSIONS "0x1/denied",
                         RECEIPTS "0x7fffffffffffffff"};
  for (size_t i = 0; dialogue_at(i).request.size > 0; i++) {
    add(body_of(dialogue_at(i).request));
  }
  for (size_t i = 0; i < SK_COUNT(paths); i++) {
    add(body_of(get_data(paths[i])));
  }
  add(body_of(list_request(SK_OP_GET_CHILDREN, "/app")));
  add(body_of(message("ii" PART "si" PART "si" PART, XID, SK_OP_MULTI, OP_DELETE, 0, -1, "/other",
                      -1, OP_DELETE, 0, -1, "/app", -1, END)));
}
