/*
 * Any sequence of frames to a ledger, with intents and seals that have their MACs. A move is kind 1
 * | length 1 | bytes. A question changes nothing, a failed write changes only its session's count
 * of writes, and a ledger that has refused an entry or a record answers nothing more.
 */
#include "fuzzer.h"
#include "ledgers.h"

/* The first four are frames with the move's bytes. */
enum { RECORDS, RESUME, APPLY, VOUCH, SEAL, INTENT, WRITE, EXPIRY, KIND_COUNT };

static const char *path_at(uint8_t index) {
  static const char *const PATHS[] = {
      "/", "/a", "/a/b", "/a/b/c", "/d", "/" GOLDEN_APP, "/" GOLDEN_APP "/~" GOLDEN_PENDING, "a"};
  return PATHS[index % SK_COUNT(PATHS)];
}

/* Each step is action 1 | kind 1 | version 1 | path 1. */
static sk_bytes steps_from(sk_bytes bytes) {
  static const uint8_t ACTIONS[] = {SK_RIGHT_CREATE, SK_RIGHT_WRITE, SK_RIGHT_DELETE, SK_RIGHT_SEE,
                                    0};
  sk_bytes steps = text("");
  while (bytes.size > 0) {
    sk_step step = {ACTIONS[fuzz_byte(&bytes) % SK_COUNT(ACTIONS)], .shows = SK_SHOWS_STAT};
    step.kind = SK_RECORD_PLAIN + fuzz_byte(&bytes) % 3;
    step.version = fuzz_byte(&bytes) - 1U;
    const char *path = path_at(fuzz_byte(&bytes));
    step.sequential = contains(text(path), text(GOLDEN_PENDING));
    steps = joined(steps, step_of(step, path));
  }
  return steps;
}

/* error 1 | failing 1 | told 1 */
static sk_txn take_outcome(sk_bytes *bytes) {
  sk_txn outcome = {.error = -(int64_t)fuzz_byte(bytes)};
  outcome.failing = fuzz_byte(bytes);
  outcome.told = fuzz_byte(bytes);
  return outcome;
}

static sk_bytes expiry_from(sk_ledger *ledger, sk_bytes bytes) {
  const sk_txn txn = {(int64_t)((uint64_t)ledger->now.zxid + 1),
                      .session = fuzz_byte(&bytes) % 2 ? TEST_SESSION : 0};
  sk_bytes entry = joined(SK_STRUCT(txn), sized(text("")));
  while (bytes.size > 0) {
    entry = joined(entry, sized(text(path_at(fuzz_byte(&bytes)))));
  }
  return entry;
}

static sk_frame frame_from(sk_ledger *ledger, uint8_t kind, sk_bytes bytes, sk_txn *outcome) {
  if (kind <= VOUCH) {
    return (sk_frame){SK_FRAME_RECORDS + kind, 0, bytes};
  }
  if (kind == SEAL) {
    return (sk_frame){SK_FRAME_RESUME, 0, seal_of(ledger, (sk_checkpoint){0})};
  }
  if (kind == EXPIRY) {
    return (sk_frame){SK_FRAME_APPLY, 0, expiry_from(ledger, bytes)};
  }
  sk_intent head = {0};
  *outcome = take_outcome(&bytes);
  sk_bytes intent = kind == INTENT && SK_TAKE(&bytes, head) == SK_OK
                        ? intent_of(head, bytes)
                        : next_intent(ledger, steps_from(bytes));
  return (sk_frame){SK_FRAME_APPLY, 0, next_entry(ledger, *outcome, intent)};
}

void fuzz(sk_bytes input) {
  sk_ledger *ledger = fuzz_byte(&input) % 2 ? empty_ledger() : opened_ledger();
  for (bool halted = false; input.size > 0;) {
    sk_buffer *answer = test_buffer();
    sk_bytes bytes = {0};
    sk_txn outcome = {0};
    const uint8_t kind = fuzz_byte(&input) % KIND_COUNT;
    const size_t size = fuzz_byte(&input);
    CHECK_OK(sk_take(&input, size < input.size ? size : input.size, &bytes));
    const sk_block sum = ledger->sum;
    const sk_checkpoint before = ledger->now;
    const sk_frame frame = frame_from(ledger, kind, bytes, &outcome);
    const sk_error error = sk_ledger_handle(ledger, frame, answer);

    CHECK(error != SK_E_MEMORY && error != SK_E_CRYPTO);
    CHECK(!halted || error == SK_E_MISUSE);
    CHECK(error == SK_OK || answer->size == 0);
    halted |= error != SK_OK && error != SK_E_MISUSE;
    if (kind == VOUCH || error == SK_E_MISUSE) {
      CHECK(sk_block_equal(&sum, ledger->sum.bytes));
      CHECK(sk_equal(SK_STRUCT(before), SK_STRUCT(ledger->now)));
    } else if (frame.type == SK_FRAME_APPLY && error == SK_OK) {
      CHECK(ledger->now.size == before.size + 1 && ledger->now.zxid > before.zxid);
      CHECK(ledger->now.floor >= before.floor);
      CHECK(!outcome.error || sk_block_equal(&sum, sum_but_for_last_write(ledger).bytes));
    }
  }
}

static sk_bytes move(uint8_t kind, sk_bytes bytes) {
  const uint8_t head[] = {kind, (uint8_t)bytes.size};
  return joined(SK_ARRAY(head), bytes);
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  const sk_intent open = {SK_INTENT_START};
  const sk_intent resume = {SK_INTENT_RESUME, TEST_LEVEL, 1, 1};
  const sk_bytes succeeds = hex("000000");
  /* /a, the container /a/b, the ephemeral /d, and /app with a sequential child */
  const sk_bytes creates = hex("0000000100020002000100040000000500000006");
  const sk_bytes tree = joined(hex("00"), move(WRITE, joined(succeeds, creates)));
  add(joined(tree, move(WRITE, hex("670203010001010200000203000901"))));
  add(joined(tree, joined(move(EXPIRY, hex("0002")), move(EXPIRY, hex("0104")))));
  add(joined(tree, move(VOUCH, hex("0000001f000000022f61"))));
  add(joined(tree, move(INTENT, joined(succeeds, SK_STRUCT(resume)))));
  add(joined(hex("00"),
             move(APPLY, next_entry(opened_ledger(), (sk_txn){0}, hex(GOLDEN_CREATE_INTENT)))));
  const sk_bytes root = record_of((sk_record){.kind = SK_RECORD_PLAIN}, text(""));
  const sk_bytes loaded = joined(hex("01"), move(RECORDS, root));
  add(joined(loaded, move(RESUME, hex(GOLDEN_ERA))));
  add(joined(
      joined(loaded, move(RECORDS, record_of((sk_record){.kind = SK_RECORD_PLAIN}, text("/a")))),
      joined(move(SEAL, text("")), move(INTENT, joined(succeeds, SK_STRUCT(open))))));
}
