/* The ledger's rules, on entries and records that are hard to come by through real enclaves. */
#include "ledgers.h"

#define ANY UINT32_MAX
#define SUCCESS ((sk_txn){0})

enum { NO_AUTH = -102 };

static sk_bytes create(const char *path, uint8_t kind) {
  return step_of((sk_step){SK_RIGHT_CREATE, kind}, path);
}

static sk_bytes change(uint8_t action, const char *path, uint32_t version) {
  return step_of((sk_step){action, .version = version}, path);
}

static sk_error apply(sk_ledger *ledger, sk_txn outcome, sk_bytes intent) {
  return tell(ledger, SK_FRAME_APPLY, next_entry(ledger, outcome, intent));
}

static sk_error succeed(sk_ledger *ledger, sk_bytes steps) {
  return apply(ledger, SUCCESS, next_intent(ledger, steps));
}

/* /a at point 2, /a/b at point 3, and the ephemeral /e at point 4. */
static sk_ledger *with_nodes(void) {
  sk_ledger *ledger = opened_ledger();
  CHECK_OK(succeed(ledger, create("/a", SK_RECORD_PLAIN)));
  CHECK_OK(succeed(ledger, create("/a/b", SK_RECORD_PLAIN)));
  CHECK_OK(succeed(ledger, create("/e", SK_RECORD_EPHEMERAL)));
  return ledger;
}

static bool same(sk_block one, sk_block other) { return sk_block_equal(&one, other.bytes); }

TEST(a_step_succeeds_only_if_zookeeper_would_let_it) {
  const sk_bytes allowed[] = {create("/a/c", SK_RECORD_PLAIN), change(SK_RIGHT_WRITE, "/a", 0),
                              change(SK_RIGHT_WRITE, "/", ANY), change(SK_RIGHT_SEE, "/a", 0),
                              change(SK_RIGHT_DELETE, "/a/b", ANY)};
  const sk_bytes forbidden[] = {
      create("/a", SK_RECORD_PLAIN),      create("/", SK_RECORD_PLAIN),
      create("/x/c", SK_RECORD_PLAIN),    create("/e/c", SK_RECORD_PLAIN),
      create("a", SK_RECORD_PLAIN),       change(SK_RIGHT_WRITE, "/a", 1),
      change(SK_RIGHT_WRITE, "/x", ANY),  change(SK_RIGHT_SEE, "/a", 1),
      change(SK_RIGHT_SEE, "/x", 0),      change(SK_RIGHT_DELETE, "/a", ANY),
      change(SK_RIGHT_DELETE, "/a/b", 1), change(SK_RIGHT_DELETE, "/x", ANY)};
  for (size_t i = 0; i < SK_COUNT(allowed); i++) {
    CHECK_OK(succeed(with_nodes(), allowed[i]));
  }
  for (size_t i = 0; i < SK_COUNT(forbidden); i++) {
    CHECK(succeed(with_nodes(), forbidden[i]) == SK_E_LEDGER_EFFECT);
  }
}

TEST(a_step_sees_what_the_steps_before_it_have_done) {
  sk_bytes emptied = joined(change(SK_RIGHT_DELETE, "/a/b", 0), change(SK_RIGHT_DELETE, "/a", 0));
  sk_bytes twice = joined(change(SK_RIGHT_WRITE, "/a", 0), change(SK_RIGHT_WRITE, "/a", 0));
  CHECK_OK(succeed(with_nodes(), emptied));
  CHECK(succeed(with_nodes(), twice) == SK_E_LEDGER_EFFECT);
}

TEST(a_failed_multi_leaves_the_sum_the_counts_and_the_members_as_they_were) {
  sk_ledger *ledger = with_nodes();
  const sk_block sum = ledger->sum;
  const sk_record root = node_at(ledger, "");
  const sk_record session = session_in(ledger);
  sk_bytes steps =
      joined(joined(create("/a/c", SK_RECORD_EPHEMERAL), change(SK_RIGHT_WRITE, "/a/c", 0)),
             joined(change(SK_RIGHT_DELETE, "/e", 0), create("/f", SK_RECORD_PLAIN)));
  const sk_txn failure = {.error = NO_AUTH, .failing = 3, .told = 4};
  CHECK_OK(apply(ledger, failure, next_intent(ledger, steps)));
  CHECK(same(sum_but_for_last_write(ledger), sum));
  CHECK(node_at(ledger, "").count == 3 && same(node_at(ledger, "").members, root.members));
  CHECK(session_in(ledger).count == 1 && same(session_in(ledger).members, session.members));
}

/* Or the voucher would fit a reply that shows no error. */
TEST(a_failure_is_among_the_errors_that_the_reply_has) {
  for (uint32_t told = 0; told < 3; told++) {
    sk_ledger *ledger = with_nodes();
    const sk_txn failure = {.error = NO_AUTH, .failing = 1, .told = told};
    CHECK(apply(ledger, failure, next_intent(ledger, change(SK_RIGHT_SEE, "/a", 0))) ==
          (told > 1 ? SK_OK : SK_E_LEDGER_EFFECT));
  }
}

/* A reply has 32 bits for it, and those could be a success's. */
TEST(an_error_fits_an_int) {
  sk_ledger *ledger = opened_ledger();
  const sk_txn failure = {.error = INT64_C(1) << 32, .told = 1};
  CHECK(apply(ledger, failure, next_intent(ledger, text(""))) == SK_E_LEDGER_EFFECT);
}

TEST(only_a_write_can_fail) {
  const sk_bytes others[] = {intent_of((sk_intent){SK_INTENT_RESUME, TEST_LEVEL, 1, 1}, text("")),
                             intent_of((sk_intent){SK_INTENT_FLOOR, TEST_LEVEL}, text("")),
                             text("") /* an expiry */};
  for (size_t i = 0; i < SK_COUNT(others); i++) {
    CHECK_OK(apply(opened_ledger(), SUCCESS, others[i]));
    CHECK(apply(opened_ledger(), (sk_txn){.error = NO_AUTH, .told = 1}, others[i]) ==
          SK_E_LEDGER_EFFECT);
  }
}

/* The record of an absent session has zeros. */
TEST(an_intent_that_cites_zero_does_not_pass_for_one_of_an_absent_session) {
  const uint32_t types[] = {SK_INTENT_WRITE, SK_INTENT_RESUME};
  for (size_t i = 0; i < SK_COUNT(types); i++) {
    sk_bytes intent = intent_of((sk_intent){types[i], TEST_LEVEL}, text(""));
    CHECK(apply(running_ledger(), SUCCESS, intent) == SK_E_LEDGER_SESSION);
  }
}

TEST(an_entry_that_is_cut_short_anywhere_halts_the_ledger) {
  const sk_bytes entry = next_entry(opened_ledger(), SUCCESS, hex(GOLDEN_CREATE_INTENT));
  for (size_t size = 0; size < entry.size; size += 7) {
    sk_ledger *ledger = opened_ledger();
    CHECK(tell(ledger, SK_FRAME_APPLY, (sk_bytes){entry.data, size}) == SK_E_MALFORMED);
    CHECK(tell(ledger, SK_FRAME_APPLY, entry) == SK_E_MISUSE);
  }
  CHECK(apply(opened_ledger(), SUCCESS, text("less than a MAC")) == SK_E_MALFORMED);
}

/* ZooKeeper's own count stops there, and its Stat is twice that count less the children. */
TEST(a_parent_stops_counting_new_children_at_the_largest_int) {
  sk_ledger *ledger = with_nodes();
  sk_record parent = node_at(ledger, "/a");
  parent.stat.cversion = 2 * (uint32_t)(INT32_MAX - 1) - 1;
  CHECK_OK(sk_index_put(ledger, parent));
  CHECK_OK(succeed(ledger, create("/a/c", SK_RECORD_PLAIN)));
  CHECK_OK(succeed(ledger, create("/a/d", SK_RECORD_PLAIN)));
  CHECK(node_at(ledger, "/a").stat.cversion == 2 * (uint32_t)INT32_MAX - 3);
  CHECK(node_at(ledger, "/a").stat.pzxid == 5);
  CHECK_OK(succeed(ledger, change(SK_RIGHT_DELETE, "/a/d", 0)));
  CHECK(node_at(ledger, "/a").stat.cversion == 2 * (uint32_t)INT32_MAX - 2);
  CHECK(node_at(ledger, "/a").stat.pzxid == 7);
}

static uint64_t start_of(sk_bytes voucher) {
  sk_span span;
  CHECK_OK(SK_TAKE(&voucher, span));
  return span.from;
}

TEST(a_voucher_starts_no_earlier_than_its_facts_are_known_to_hold) {
  sk_ledger *ledger = with_nodes();
  CHECK_OK(succeed(ledger, change(SK_RIGHT_WRITE, "/e", 0)));
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_STAT, "/a")) == 3);
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_MEMBERS, "/")) == 4);
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_STAT, "/a/x")) == 3);
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_STAT, "/x/y")) == 5);
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_COUNT, "/a")) == 5);
}

/* Or each create would make the reads of all its ancestors wait for the witnesses. */
TEST(a_new_grandchild_does_not_move_the_start_of_a_voucher) {
  sk_ledger *ledger = with_nodes();
  CHECK_OK(succeed(ledger, create("/a/b/c", SK_RECORD_PLAIN)));
  CHECK(start_of(voucher_for(ledger, SK_SHOWS_STAT, "/a")) == 3);
}

static sk_bytes session_record(uint64_t opened, uint64_t heard) {
  const int64_t id = TEST_SESSION;
  return record_of((sk_record){.session = {1, opened, heard}, .kind = SK_RECORD_SESSION},
                   SK_STRUCT(id));
}

static sk_error reload(sk_bytes records, sk_bytes seal) {
  sk_ledger *ledger = empty_ledger();
  SK_TRY(tell(ledger, SK_FRAME_RECORDS, records));
  return tell(ledger, SK_FRAME_RESUME, seal);
}

TEST(a_seal_covers_each_session_with_its_last_open_and_its_count_of_writes) {
  sk_ledger *ledger = opened_ledger();
  CHECK_OK(succeed(ledger, text("")));
  const sk_bytes root = record_of(node_at(ledger, ""), text(""));
  const sk_bytes alive = seal_of(ledger, ledger->now);
  CHECK_OK(apply(ledger, SUCCESS, text("")));
  const sk_bytes ended = seal_of(ledger, ledger->now);
  CHECK_OK(reload(joined(session_record(1, 1), root), alive));
  CHECK(reload(joined(session_record(1, 0), root), alive) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(session_record(0, 1), root), alive) == SK_E_LEDGER_SEAL);
  CHECK(reload(root, alive) == SK_E_LEDGER_SEAL);
  CHECK_OK(reload(root, ended));
  CHECK(reload(joined(session_record(1, 1), root), ended) == SK_E_LEDGER_SEAL);
}

/* The seal covers neither counts nor members, which such records would falsify. */
TEST(a_record_comes_once_has_a_kind_and_follows_its_parent_and_its_session) {
  sk_ledger *ledger = with_nodes();
  const sk_bytes seal = seal_of(ledger, ledger->now);
  const sk_bytes session = session_record(1, 3);
  const sk_bytes root = record_of(node_at(ledger, ""), text(""));
  const sk_bytes a = record_of(node_at(ledger, "/a"), text("/a"));
  const sk_bytes b = record_of(node_at(ledger, "/a/b"), text("/a/b"));
  const sk_bytes e = record_of(node_at(ledger, "/e"), text("/e"));
  const sk_bytes nodes = joined(joined(root, a), joined(b, e));
  const sk_bytes all = joined(session, nodes);
  CHECK_OK(reload(all, seal));
  CHECK(node_at(ledger, "").count == 3 && session_in(ledger).count == 1);
  CHECK(reload(joined(all, b), seal) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(all, record_of((sk_record){0}, text("/x"))), seal) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(nodes, session), seal) == SK_E_LEDGER_EFFECT);
  CHECK(reload(joined(joined(session, root), joined(joined(b, a), e)), seal) == SK_E_LEDGER_EFFECT);
}

TEST(records_that_share_a_bucket_stay_apart) {
  sk_ledger *ledger = empty_ledger();
  sk_record records[3] = {0};
  for (uint8_t i = 0; i < 3; i++) {
    records[i] = (sk_record){.id.bytes[15] = i, .kind = SK_RECORD_PLAIN, .count = i};
    CHECK_OK(sk_index_put(ledger, records[i]));
  }
  CHECK_OK(sk_index_put(ledger, (sk_record){records[1].id}));
  CHECK(sk_index_get(ledger, records[0].id).kind && !sk_index_get(ledger, records[1].id).kind);
  CHECK(sk_index_get(ledger, records[2].id).count == 2);
}
