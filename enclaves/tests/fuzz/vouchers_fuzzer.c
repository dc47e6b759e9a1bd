/*
 * Any bytes from the host of a verified deployment, starting from true replies with their vouchers
 * and anchors. A client that reads /app never hears that it is absent, and gets no other Stat.
 */
#include "dialogues.h"
#include "fuzzer.h"
#include "ledgers.h"

#define APP "/" GOLDEN_APP

enum { HEADER_SIZE = 16, ERROR_AT = 12, STAT_SIZE = 68, ACL_VERSION_AT = 40 };

/* The dialogues that read /app, and how many bytes of each reply follow its Stat. */
static const struct {
  size_t dialogue, after_stat;
  uint32_t shows;
} READS[] = {{0, 0, SK_SHOWS_DATA | SK_SHOWS_STAT},
             {4, 0, SK_SHOWS_MEMBERS | SK_SHOWS_STAT},
             {11, 9, SK_SHOWS_DATA | SK_SHOWS_STAT}};

/* That of a session which has just opened. Making it takes far longer than one input. */
static sk_progress opened(void) {
  static sk_progress progress;
  if (!progress.opened) {
    SK_CLEANUP(sk_session_free) sk_session session = verified_session(running_ledger());
    progress = session.progress;
  }
  return progress;
}

static void check_reply(sk_bytes reply, size_t after_stat) {
  const int32_t error = (int32_t)sk_load_u32(reply.data + ERROR_AT);
  CHECK(error != SK_ZK_NO_NODE);
  if (reply.size >= HEADER_SIZE + STAT_SIZE + after_stat) {
    uint8_t stat[STAT_SIZE];
    memcpy(stat, reply.data + reply.size - after_stat - STAT_SIZE, STAT_SIZE);
    sk_store_u32(stat + ACL_VERSION_AT, 0);
    CHECK(sk_equal(sized(SK_ARRAY(stat)), message("t", 6)));
  }
}

void fuzz(sk_bytes input) {
  SK_CLEANUP(sk_session_free) sk_session session = connected(fuzz_bundle());
  sk_buffer *out = test_buffer();
  const size_t asked = fuzz_byte(&input) % SK_COUNT(READS);
  session.progress = opened();
  intent_for(&session, dialogue_at(READS[asked].dialogue).request);
  const sk_error ended = deliver(&session, input, out);
  CHECK(ended != SK_E_MEMORY && ended != SK_E_CRYPTO);

  sk_bytes reply;
  for (sk_bytes rest = sk_buffer_from(out, 0); rest.size > 0;) {
    CHECK_OK(sk_take_sized(&rest, &reply));
    if (sk_load_u32(reply.data) == 1) { /* the others are events */
      check_reply(reply, READS[asked].after_stat);
    }
  }
}

static void plant(sk_ledger *ledger, const char *path) {
  sk_record node = {node_at(ledger, path).id, .stat.length = 54, .kind = SK_RECORD_PLAIN};
  memcpy(node.nonce.bytes, hex(GOLDEN_DATA).data + 8, SK_BLOCK_SIZE);
  CHECK_OK(sk_index_link(ledger, text(path), node, 1));
}

/* The nodes date from after the open, so each reply needs its anchors. */
void fuzz_seeds(void (*add)(sk_bytes)) {
  const sk_progress progress = opened();
  sk_ledger *ledger = opened_ledger();
  CHECK_OK(
      tell(ledger, SK_FRAME_APPLY, next_entry(ledger, (sk_txn){0}, next_intent(ledger, text("")))));
  plant(ledger, APP);
  plant(ledger, APP "/" GOLDEN_CHILD);
  plant(ledger, APP "/" GOLDEN_NUMBERED);
  for (size_t i = 0; i < SK_COUNT(READS); i++) {
    SK_CLEANUP(sk_session_free) sk_session session = connected(fuzz_bundle());
    const dialogue read = dialogue_at(READS[i].dialogue);
    const sk_bytes truth = proved(anchored(voucher_for(ledger, READS[i].shows, APP)), read.reply);
    const uint8_t asked[] = {(uint8_t)i};
    session.progress = progress;
    intent_for(&session, read.request);
    CHECK_OK(deliver(&session, truth, test_buffer()));
    add(joined(SK_ARRAY(asked), truth));
  }
}
