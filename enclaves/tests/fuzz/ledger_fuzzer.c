/*
 * Any sequence of frames to a ledger, with intents and seals that have their MACs. A move is kind 1
 * | length 1 | bytes. A question changes nothing, a failed write changes only its session's count
 * of writes, and a ledger that has refused an entry or a record answers nothing more. The
 * effects of the entries are enough to follow each list of versions.
 */
#include "fuzzer.h"
#include "ledgers.h"

/* The first four are frames with the move's bytes. */
enum { RECORDS, RESUME, APPLY, VOUCH, SEAL, INTENT, WRITE, EXPIRY, NOTED, FORGET, KIND_COUNT };

enum { PATH_COUNT = 8, KEPT = 128 };

static const char *path_at(uint8_t index) {
  static const char *const PATHS[PATH_COUNT] = {
      "/", "/a", "/a/b", "/a/b/c", "/d", "/" GOLDEN_APP, "/" GOLDEN_APP "/~" GOLDEN_PENDING, "a"};
  return PATHS[index % PATH_COUNT];
}

/* Each step is action 1 | kind 1 | version 1 | path 1. The kind has the bit KEPT too. */
static sk_bytes steps_from(sk_bytes bytes) {
  static const uint8_t ACTIONS[] = {SK_RIGHT_CREATE, SK_RIGHT_WRITE, SK_RIGHT_DELETE, SK_RIGHT_SEE,
                                    0};
  sk_bytes steps = text("");
  while (bytes.size > 0) {
    sk_step step = {ACTIONS[fuzz_byte(&bytes) % SK_COUNT(ACTIONS)], .shows = SK_SHOWS_STAT};
    const uint8_t kind = fuzz_byte(&bytes);
    step.kind = step.action == SK_RIGHT_CREATE ? SK_RECORD_PLAIN + kind % KEPT % 3 : 0;
    step.action |= step.action && kind & KEPT ? SK_MARK_KEEP : 0;
    step.length = SK_PAYLOAD_OVERHEAD;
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

static sk_bytes paths_from(sk_bytes bytes) {
  sk_bytes paths = text("");
  while (bytes.size > 0) {
    paths = joined(paths, sized(text(path_at(fuzz_byte(&bytes)))));
  }
  return paths;
}

/* zxid 1 | the order's path 1, if that is below PATH_COUNT | the host's paths */
static sk_bytes forgetting_from(sk_ledger *ledger, sk_bytes bytes) {
  const uint8_t zxid = fuzz_byte(&bytes);
  const uint8_t path = fuzz_byte(&bytes);
  const sk_bytes intent = forget_intent(zxid, path < PATH_COUNT ? path_at(path) : "");
  return joined(next_entry(ledger, (sk_txn){0}, intent), paths_from(bytes));
}

static sk_bytes expiry_from(sk_ledger *ledger, sk_bytes bytes) {
  const sk_txn txn = {(int64_t)((uint64_t)ledger->now.zxid + 1),
                      .session = fuzz_byte(&bytes) % 2 ? TEST_SESSION : 0};
  return joined(joined(SK_STRUCT(txn), sized(text(""))), paths_from(bytes));
}

static sk_frame frame_from(sk_ledger *ledger, uint8_t kind, sk_bytes bytes, sk_txn *outcome) {
  if (kind <= VOUCH) {
    return (sk_frame){SK_FRAME_RECORDS + kind, 0, bytes};
  }
  if (kind == SEAL) {
    return (sk_frame){SK_FRAME_RESUME, 0, seal_of(ledger, (sk_checkpoint){0})};
  }
  if (kind == EXPIRY || kind == FORGET) {
    return (sk_frame){SK_FRAME_APPLY, 0,
                      (kind == EXPIRY ? expiry_from : forgetting_from)(ledger, bytes)};
  }
  sk_intent head = {0};
  *outcome = take_outcome(&bytes);
  sk_bytes intent = kind == INTENT && SK_TAKE(&bytes, head) == SK_OK ? intent_of(head, bytes)
                    : kind == NOTED ? next_noted_intent(ledger, SK_INTENT_NOTED, steps_from(bytes))
                                    : next_intent(ledger, steps_from(bytes));
  return (sk_frame){SK_FRAME_APPLY, 0, next_entry(ledger, *outcome, intent)};
}

static void copy_lists(sk_ledger *ledger, sk_versions lists[PATH_COUNT]) {
  for (size_t i = 0; i < PATH_COUNT; i++) {
    lists[i] = list_at(ledger, path_at((uint8_t)i)).versions;
  }
}

static void check_change(sk_change change) {
  sk_versions list = change.before;
  CHECK_OK(change.added.replaced ? sk_versions_add(&list, change.added) : SK_OK);
  list.since = change.after.since;
  CHECK(!change.kind || sk_equal(SK_STRUCT(list), SK_STRUCT(change.after)));
}

/* `lists` are those from before the entry. */
static void check_effects(sk_ledger *ledger, sk_bytes effects, sk_versions lists[PATH_COUNT]) {
  sk_change change;
  for (sk_bytes path; next_change(&effects, &change, &path);) {
    sk_block parent;
    const sk_block id = sk_node_id(ledger->keys, path, &parent);
    check_change(change);
    for (size_t i = 0; i < PATH_COUNT; i++) {
      if (sk_block_equal(&id, node_at(ledger, path_at((uint8_t)i)).id.bytes)) {
        CHECK(sk_equal(SK_STRUCT(lists[i]), SK_STRUCT(change.before)));
        lists[i] = change.after;
      }
    }
  }
  sk_versions now[PATH_COUNT];
  copy_lists(ledger, now);
  CHECK(sk_equal(SK_STRUCT(now), (sk_bytes){(const uint8_t *)lists, sizeof now}));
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
    sk_versions lists[PATH_COUNT];
    copy_lists(ledger, lists);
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
      const sk_bytes effects = effects_in(sk_buffer_from(answer, 0));
      CHECK(!outcome.error || effects.size == 0);
      check_effects(ledger, effects, lists);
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
  /* The same tree, all of it kept; and then a new value for /a, twice. */
  const sk_bytes kept = move(NOTED, hex("0000000080000100820002008100040080000500800006"));
  const sk_bytes set = move(NOTED, hex("00000001800001"));
  const sk_bytes lists = joined(joined(hex("00"), kept), joined(set, set));
  add(joined(lists, joined(move(FORGET, hex("0301")), move(FORGET, hex("09ff010204")))));
  add(joined(lists, joined(move(EXPIRY, hex("0002")), move(EXPIRY, hex("0104")))));
  add(joined(lists, move(NOTED, hex("6501020180000102800003"))));
  add(joined(lists, move(VOUCH, hex("00000047000000022f61"))));
  const sk_bytes root = record_of((sk_record){.kind = SK_RECORD_PLAIN}, text(""));
  const sk_bytes loaded = joined(hex("01"), move(RECORDS, root));
  const sk_bytes list =
      record_of((sk_record){.versions.last = 1, .kind = SK_RECORD_VERSIONS}, text("/a"));
  add(joined(joined(loaded, move(RECORDS, list)),
             joined(move(SEAL, text("")), move(FORGET, hex("0101")))));
  add(joined(loaded, move(RESUME, hex(GOLDEN_ERA))));
  add(joined(
      joined(loaded, move(RECORDS, record_of((sk_record){.kind = SK_RECORD_PLAIN}, text("/a")))),
      joined(move(SEAL, text("")), move(INTENT, joined(succeeds, SK_STRUCT(open))))));
}
