/* The ledger's lists of replaced values, and the effects that tell the hosts of them. */
#include "scenes.h"

#define ANY UINT32_MAX

enum { KEEP = SK_MARK_KEEP, LENGTH = 50 };

static sk_bytes create(const char *path, uint8_t kind, uint8_t mark) {
  return step_of((sk_step){SK_RIGHT_CREATE | mark, kind, .length = LENGTH, .nonce = {1}}, path);
}

static sk_bytes set(const char *path, uint8_t nonce, uint8_t mark) {
  return step_of((sk_step){SK_RIGHT_WRITE | mark, .version = ANY, LENGTH, {nonce}}, path);
}

static sk_bytes drop(const char *path, uint8_t mark) {
  return step_of((sk_step){SK_RIGHT_DELETE | mark, .version = ANY}, path);
}

static sk_bytes effects_of(sk_ledger *ledger, sk_bytes entry) {
  return effects_in(answer_to(ledger, SK_FRAME_APPLY, entry));
}

static sk_bytes noted_entry(sk_ledger *ledger, sk_txn outcome, sk_bytes steps) {
  return next_entry(ledger, outcome, next_noted_intent(ledger, SK_INTENT_NOTED, steps));
}

static sk_bytes succeed(sk_ledger *ledger, sk_bytes steps) {
  return effects_of(ledger, noted_entry(ledger, SUCCESS, steps));
}

static sk_bytes expiry(const sk_ledger *ledger, int64_t session, const char *path) {
  const sk_txn txn = {ledger->now.zxid + 1, .session = session};
  return joined(joined(SK_STRUCT(txn), sized(text(""))), sized(text(path)));
}

static sk_bytes forgetting(const sk_ledger *ledger, int64_t zxid, const char *path) {
  return next_entry(ledger, SUCCESS, forget_intent(zxid, path));
}

static sk_change only_change(sk_bytes effects, const char *path) {
  sk_change change = {0};
  sk_bytes of;
  CHECK(next_change(&effects, &change, &of) && sk_equal(of, text(path)) && effects.size == 0);
  return change;
}

static bool same(sk_versions one, sk_versions other) {
  return sk_equal(SK_STRUCT(one), SK_STRUCT(other));
}

static bool halts(sk_ledger *ledger, sk_bytes entry, sk_error why) {
  return tell(ledger, SK_FRAME_APPLY, entry) == why && ledger->phase == SK_HALTED;
}

/* Both are made at zxid 2, and get new values at 3 and at 4. */
static sk_ledger *with_lists(void) {
  sk_ledger *ledger = opened_ledger();
  succeed(ledger, joined(create("/a", SK_RECORD_PLAIN, KEEP), create("/b", SK_RECORD_PLAIN, KEEP)));
  succeed(ledger, joined(set("/a", 3, KEEP), set("/b", 3, KEEP)));
  succeed(ledger, joined(set("/a", 4, KEEP), set("/b", 4, KEEP)));
  return ledger;
}

TEST(a_path_that_is_not_kept_gets_no_list_and_has_no_effects) {
  sk_ledger *ledger = opened_ledger();
  CHECK(succeed(ledger, create("/a", SK_RECORD_EPHEMERAL, 0)).size == 0);
  CHECK(succeed(ledger, set("/a", 2, 0)).size == 0);
  CHECK(effects_of(ledger, expiry(ledger, TEST_SESSION, "/a")).size == 0);
  CHECK(!list_at(ledger, "/a").kind);
}

TEST(a_kept_plain_node_gets_its_list_when_its_first_value_is_replaced) {
  sk_ledger *ledger = opened_ledger();
  CHECK(succeed(ledger, create("/a", SK_RECORD_PLAIN, KEEP)).size == 0);
  const sk_record node = node_at(ledger, "/a");
  const sk_version first = {node.nonce, node.stat, 3};
  const sk_change change = only_change(succeed(ledger, set("/a", 2, KEEP)), "/a");
  CHECK(sk_equal(SK_STRUCT(change.added), SK_STRUCT(first)));
  CHECK(same(change.before, (sk_versions){0}) &&
        same(change.after, list_at(ledger, "/a").versions));
  CHECK(change.after.last == 3 && change.after.since == 2);
  CHECK(change.kept && change.kind == SK_RECORD_VERSIONS);
}

TEST(each_change_of_a_list_continues_the_one_before) {
  sk_ledger *ledger = with_lists();
  sk_versions list = list_at(ledger, "/a").versions;
  const sk_change change = only_change(succeed(ledger, set("/a", 5, KEEP)), "/a");
  CHECK(same(change.before, list) && change.added.nonce.bytes[0] == 4);
  CHECK_OK(sk_versions_add(&list, change.added));
  CHECK(same(change.after, list) && list.since == 2 && list.last == 5);
}

TEST(a_list_outlasts_its_node_and_goes_on_with_the_next_of_that_path) {
  sk_ledger *ledger = with_lists();
  const sk_change deleted = only_change(succeed(ledger, drop("/a", KEEP)), "/a");
  CHECK(deleted.added.stat.mzxid == 4 && deleted.added.replaced == 5);
  CHECK(!node_at(ledger, "/a").kind && node_at(ledger, "").count == 1);
  CHECK(succeed(ledger, create("/a", SK_RECORD_PLAIN, KEEP)).size == 0);
  CHECK(same(only_change(succeed(ledger, set("/a", 7, KEEP)), "/a").before, deleted.after));
}

/* Or a list would hide that a value is missing from it. */
TEST(a_list_that_exists_also_gets_a_value_that_is_no_longer_kept) {
  const sk_change change = only_change(succeed(with_lists(), set("/a", 5, 0)), "/a");
  CHECK(!change.kept && change.added.replaced == 5 && change.after.last == 5);
}

TEST(what_one_multi_writes_and_replaces_again_is_no_version) {
  sk_ledger *ledger = with_lists();
  const sk_bytes steps = joined(set("/a", 5, KEEP), joined(set("/a", 6, KEEP), drop("/a", KEEP)));
  CHECK(only_change(succeed(ledger, steps), "/a").added.nonce.bytes[0] == 4);
}

TEST(a_root_that_has_never_had_data_has_no_version) {
  const sk_change change = only_change(succeed(opened_ledger(), set("/", 2, KEEP)), "/");
  CHECK(change.kind == SK_RECORD_VERSIONS && change.after.last == 0 && change.added.replaced == 0);
}

TEST(a_check_of_a_kept_path_changes_no_list) {
  const sk_bytes check = step_of((sk_step){SK_RIGHT_SEE | KEEP, .version = 2}, "/a");
  CHECK(succeed(with_lists(), check).size == 0);
}

TEST(the_mark_lets_no_step_pass_that_zookeeper_would_fail) {
  const sk_bytes forbidden[] = {create("/a", SK_RECORD_PLAIN, KEEP), drop("/", KEEP),
                                set("/x", 1, KEEP)};
  for (size_t i = 0; i < SK_COUNT(forbidden); i++) {
    sk_ledger *ledger = with_lists();
    CHECK(halts(ledger, noted_entry(ledger, SUCCESS, forbidden[i]), SK_E_LEDGER_EFFECT));
  }
}

TEST(a_kept_node_that_can_expire_has_a_list_at_once_and_its_expiry_adds_to_that) {
  for (int kind = SK_RECORD_EPHEMERAL; kind <= SK_RECORD_EXPIRING; kind++) {
    sk_ledger *ledger = opened_ledger();
    const sk_change made = only_change(succeed(ledger, create("/a", kind, KEEP)), "/a");
    CHECK(made.kind == SK_RECORD_VERSIONS && made.added.replaced == 0);
    const sk_bytes entry = expiry(ledger, kind == SK_RECORD_EPHEMERAL ? TEST_SESSION : 0, "/a");
    const sk_change expired = only_change(effects_of(ledger, entry), "/a");
    CHECK(expired.kept && expired.added.stat.mzxid == 2 && expired.added.replaced == 3);
  }
}

static sk_bytes numbered(void) {
  return step_of((sk_step){SK_RIGHT_CREATE, SK_RECORD_PLAIN, true, .length = LENGTH},
                 "/" GOLDEN_APP "/~" GOLDEN_PENDING);
}

/* So a history that was written without notes still has the same heads. */
TEST(the_number_of_a_sequential_node_is_an_effect_only_of_an_intent_with_a_note) {
  sk_ledger *ledger = opened_ledger();
  succeed(ledger, create("/" GOLDEN_APP, SK_RECORD_PLAIN, 0));
  CHECK(sk_equal(succeed(ledger, numbered()), field_of(SK_EFFECT_NUMBER, hex("00000000"))));
  CHECK(effects_of(ledger, next_entry(ledger, SUCCESS, next_intent(ledger, numbered()))).size == 0);
  CHECK(sk_equal(succeed(ledger, numbered()), field_of(SK_EFFECT_NUMBER, hex("00000002"))));
}

TEST(a_failed_multi_has_no_effects_and_leaves_the_lists_as_they_were) {
  sk_ledger *ledger = with_lists();
  succeed(ledger, create("/" GOLDEN_APP, SK_RECORD_PLAIN, 0));
  const sk_block sum = ledger->sum;
  const sk_versions list = list_at(ledger, "/a").versions;
  const sk_bytes steps = joined(joined(set("/a", 5, KEEP), create("/e", SK_RECORD_EPHEMERAL, KEEP)),
                                joined(numbered(), drop("/x", KEEP)));
  const sk_txn failure = {.error = SK_ZK_NO_NODE, .failing = 3, .told = 4};
  CHECK(effects_of(ledger, noted_entry(ledger, failure, steps)).size == 0);
  CHECK(same(list_at(ledger, "/a").versions, list) && !list_at(ledger, "/e").kind);
  CHECK(sk_block_equal(&sum, sum_but_for_last_write(ledger).bytes));
}

TEST(a_head_covers_an_entry_and_its_own_effects) {
  sk_ledger *ledger = with_lists();
  const sk_bytes steps[] = {set("/a", 5, KEEP), text("")};
  for (size_t i = 0; i < SK_COUNT(steps); i++) {
    uint8_t hash[SK_HASH_SIZE];
    const sk_bytes start = joined(hex("00"), SK_ARRAY(ledger->now.head));
    const sk_bytes entry = noted_entry(ledger, SUCCESS, steps[i]);
    const sk_bytes effects = effects_of(ledger, entry);
    CHECK((effects.size > 0) == (steps[i].size > 0));
    CHECK_OK(sk_sha256(joined(entry, effects), hash));
    CHECK_OK(sk_sha256(joined(start, SK_ARRAY(hash)), hash));
    CHECK(sk_equal(SK_ARRAY(hash), SK_ARRAY(ledger->now.head)));
  }
}

/* The head would cover it, so it could pass for an effect. */
TEST(anything_after_an_intent_halts_the_ledger) {
  const sk_bytes junk[] = {hex("00"), sized(text("/a")),
                           field_of(SK_EFFECT_NUMBER, hex("00000007"))};
  const sk_bytes intents[] = {next_intent(opened_ledger(), text("")),
                              next_noted_intent(opened_ledger(), SK_INTENT_NOTED, text("")),
                              next_noted_intent(opened_ledger(), SK_INTENT_READ, text("")),
                              intent_of((sk_intent){SK_INTENT_RESUME, TEST_LEVEL, 1, 1}, text("")),
                              intent_of((sk_intent){SK_INTENT_FLOOR, TEST_LEVEL}, text("")),
                              forget_intent(1, "/a")};
  for (size_t i = 0; i < SK_COUNT(intents); i++) {
    const sk_bytes entry = next_entry(opened_ledger(), SUCCESS, intents[i]);
    CHECK_OK(tell(opened_ledger(), SK_FRAME_APPLY, entry));
    for (size_t j = 0; j < SK_COUNT(junk); j++) {
      CHECK(halts(opened_ledger(), joined(entry, junk[j]), SK_E_LEDGER_EFFECT));
    }
  }
}

TEST(anything_after_the_paths_of_an_expiry_or_of_an_order_to_forget_halts_the_ledger) {
  const sk_bytes junk[] = {hex("00"), hex("000000092f"),
                           field_of(SK_EFFECT_NUMBER, hex("00000007"))};
  for (size_t i = 0; i < 2 * SK_COUNT(junk); i++) {
    sk_ledger *ledger = opened_ledger();
    succeed(ledger, create("/a", SK_RECORD_EXPIRING, KEEP));
    const sk_bytes entry =
        i % 2 ? expiry(ledger, 0, "/a") : joined(forgetting(ledger, 2, ""), sized(text("/a")));
    CHECK(halts(ledger, joined(entry, junk[i / 2]), SK_E_MALFORMED));
  }
}

TEST(an_intent_whose_note_is_cut_short_halts_the_ledger) {
  const uint8_t note[SK_HASH_SIZE + 5] = {[SK_HASH_SIZE + 3] = 1};
  for (size_t size = 0; size <= sizeof note; size++) {
    sk_ledger *ledger = opened_ledger();
    sk_bytes intent =
        intent_of((sk_intent){SK_INTENT_NOTED, TEST_LEVEL, 1}, (sk_bytes){note, size});
    CHECK(tell(ledger, SK_FRAME_APPLY, next_entry(ledger, SUCCESS, intent)) ==
          (size < sizeof note ? SK_E_MALFORMED : SK_OK));
  }
}

TEST(an_intent_with_a_note_takes_the_next_number_of_its_connection) {
  for (uint32_t type = SK_INTENT_NOTED; type <= SK_INTENT_READ; type++) {
    sk_ledger *ledger = opened_ledger();
    const sk_bytes intent = next_noted_intent(ledger, type, text(""));
    effects_of(ledger, next_entry(ledger, (sk_txn){.error = SK_ZK_NO_AUTH, .told = 1}, intent));
    CHECK(halts(ledger, next_entry(ledger, SUCCESS, intent), SK_E_LEDGER_ORDER));
  }
}

TEST(forgetting_one_path_moves_only_the_start_of_its_list) {
  sk_ledger *ledger = with_lists();
  sk_versions list = list_at(ledger, "/a").versions;
  const sk_change change = only_change(effects_of(ledger, forgetting(ledger, 3, "/a")), "/a");
  CHECK(same(change.before, list) && change.added.replaced == 0);
  list.since = 3;
  CHECK(same(change.after, list) && same(list_at(ledger, "/a").versions, list));
  CHECK(list_at(ledger, "/b").versions.since == 2);
}

TEST(an_older_order_to_forget_brings_nothing_back) {
  sk_ledger *ledger = with_lists();
  effects_of(ledger, forgetting(ledger, 3, "/a"));
  effects_of(ledger, forgetting(ledger, 1, "/a"));
  CHECK(list_at(ledger, "/a").versions.since == 3);
}

TEST(forgetting_all_takes_the_paths_that_the_host_names_and_skips_those_without_a_list) {
  sk_ledger *ledger = with_lists();
  CHECK(effects_of(ledger, forgetting(ledger, 3, "")).size == 0);
  const sk_bytes paths = joined(sized(text("/b")), joined(sized(text("/x")), sized(text("/a"))));
  sk_bytes effects = effects_of(ledger, joined(forgetting(ledger, 3, ""), paths));
  sk_change change;
  sk_bytes path;
  CHECK(next_change(&effects, &change, &path) && sk_equal(path, text("/b")));
  CHECK(change.after.since == 3 && only_change(effects, "/a").after.since == 3);
  CHECK(!list_at(ledger, "/x").kind);
}

TEST(a_list_goes_once_all_of_it_is_forgotten) {
  sk_ledger *ledger = with_lists();
  succeed(ledger, drop("/b", KEEP));
  const char *paths[] = {"/a", "/b"};
  for (size_t i = 0; i < SK_COUNT(paths); i++) {
    const sk_bytes entry = forgetting(ledger, list_at(ledger, paths[i]).versions.last, paths[i]);
    const sk_change change = only_change(effects_of(ledger, entry), paths[i]);
    CHECK(!change.kind && same(change.after, (sk_versions){0}) && !list_at(ledger, paths[i]).kind);
  }
}

TEST(a_node_that_can_expire_keeps_its_list_when_all_of_it_is_forgotten) {
  for (int kind = SK_RECORD_EPHEMERAL; kind <= SK_RECORD_EXPIRING; kind++) {
    sk_ledger *ledger = opened_ledger();
    succeed(ledger, create("/a", kind, KEEP));
    effects_of(ledger, forgetting(ledger, 2, "/a"));
    CHECK(list_at(ledger, "/a").kind && list_at(ledger, "/a").versions.since == 2);
  }
}

TEST(an_order_to_forget_cannot_fail_and_is_not_below_the_floor) {
  const sk_txn failure = {.error = SK_ZK_NO_AUTH, .told = 1};
  const sk_bytes outdated = intent_of((sk_intent){SK_INTENT_FORGET, TEST_LEVEL - 1, 3}, text("/a"));
  sk_ledger *ledger = with_lists();
  CHECK(halts(ledger, next_entry(ledger, failure, forget_intent(3, "/a")), SK_E_LEDGER_EFFECT));
  ledger = with_lists();
  CHECK(halts(ledger, next_entry(ledger, SUCCESS, outdated), SK_E_BELOW_FLOOR));
}

static sk_error reload(sk_bytes records, sk_bytes seal) {
  sk_ledger *ledger = empty_ledger();
  SK_TRY(tell(ledger, SK_FRAME_RECORDS, records));
  return tell(ledger, SK_FRAME_RESUME, seal);
}

TEST(a_seal_covers_the_lists_and_a_new_incarnation_continues_them) {
  const int64_t id = TEST_SESSION;
  sk_ledger *ledger = with_lists();
  succeed(ledger, drop("/b", KEEP));
  const sk_bytes seal = seal_of(ledger, ledger->now);
  const sk_record list = list_at(ledger, "/a");
  sk_record forgetful = list;
  forgetful.versions.since++;
  const sk_bytes a = record_of(list, text("/a"));
  const sk_bytes others = joined(joined(record_of(session_in(ledger), SK_STRUCT(id)),
                                        record_of(list_at(ledger, "/b"), text("/b"))),
                                 joined(record_of(node_at(ledger, ""), text("")),
                                        record_of(node_at(ledger, "/a"), text("/a"))));
  CHECK(reload(others, seal) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(others, joined(a, a)), seal) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(others, record_of(list, text("/c"))), seal) == SK_E_LEDGER_SEAL);
  CHECK(reload(joined(others, record_of(forgetful, text("/a"))), seal) == SK_E_LEDGER_SEAL);
  CHECK_OK(reload(joined(others, a), seal));
  CHECK(node_at(ledger, "").count == 1 && list_at(ledger, "/b").versions.last == 5);
  CHECK(same(only_change(succeed(ledger, set("/a", 6, KEEP)), "/a").before, list.versions));
}

/* A list can change while its node does not. */
TEST(a_voucher_for_versions_holds_only_at_the_present_point) {
  sk_ledger *ledger = with_lists();
  effects_of(ledger, forgetting(ledger, 3, "/a"));
  sk_bytes voucher = voucher_for(ledger, SK_SHOWS_VERSIONS | SK_SHOWS_STAT, "/a");
  sk_span span;
  CHECK_OK(SK_TAKE(&voucher, span));
  CHECK(span.from == 5 && span.to == 5);
}
