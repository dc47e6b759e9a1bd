/* The stored format: its golden values, and what the host cannot do with them. */
#include "base/base64url.h"
#include "check.h"
#include "provisioning/seal.h"
#include "storage/name.h"
#include "storage/payload.h"

#define KEYS (&test_bundle()->keys)

static sk_node node_of(const char *path, bool sequential) {
  sk_node node;
  CHECK_OK(sk_path_encrypt(KEYS, text(path), sequential, test_buffer(), &node));
  return node;
}

static void check_path(const char *plain, bool sequential, const char *stored) {
  sk_buffer *there = test_buffer();
  sk_buffer *back = test_buffer();
  sk_node node;
  CHECK_OK(sk_path_encrypt(KEYS, text(plain), sequential, there, &node));
  CHECK(holds(there, text(stored)));
  CHECK_OK(sk_path_decrypt(KEYS, text(stored), sequential, back, &node));
  CHECK(holds(back, text(plain)));
}

static bool is_refused(const char *stored, bool sequential) {
  sk_node node;
  return sk_path_decrypt(KEYS, text(stored), sequential, test_buffer(), &node) == SK_E_INTEGRITY;
}

static sk_error open_as(const char *path, sk_bytes value) {
  sk_node node = node_of(path, false);
  return sk_payload_decrypt(KEYS, &node, &value, test_buffer());
}

static void check_payload(const char *path, sk_bytes plain, const char *stored) {
  sk_node node = node_of(path, false);
  sk_bytes value = plain;
  CHECK_OK(sk_payload_encrypt(KEYS, &node, &value, test_buffer()));
  CHECK(sk_equal(value, hex(stored)) && value.size == plain.size + 48);
  CHECK_OK(sk_payload_decrypt(KEYS, &node, &value, test_buffer()));
  CHECK(sk_equal(value, plain) && !value.data == !plain.data);
}

TEST(paths_have_their_golden_form) {
  check_path("/", false, "/");
  check_path("/app/sixteen bytes \xc3\xa9", false, "/" GOLDEN_APP "/" GOLDEN_CHILD);
  check_path("/app/job-", true, "/" GOLDEN_APP "/~" GOLDEN_PENDING);
  check_path("/app/job-0000000042", false, "/" GOLDEN_APP "/" GOLDEN_NUMBERED);
  check_path("/zookeeper/config", false, "/zookeeper/config");
  check_path("/zookeeper/app", false, "/zookeeper/" GOLDEN_UNDER_ZOOKEEPER);
  check_path("/zookeeper/quota/app/zookeeper_limits", false,
             "/zookeeper/quota/" GOLDEN_APP "/zookeeper_limits");
}

TEST(under_a_quota_only_the_two_value_nodes_have_clear_names) {
  check_path("/zookeeper/quota/app/zookeeper_stats", false,
             "/zookeeper/quota/" GOLDEN_APP "/zookeeper_stats");
  check_path("/zookeeper/quota/app/job-0000000042", false,
             "/zookeeper/quota/" GOLDEN_APP "/" GOLDEN_NUMBERED);
}

TEST(a_name_with_a_character_that_zookeeper_refuses_is_invalid) {
  const char *refused[] = {"/a\x7f",        "/a\xc3",        "/\xc3(",           "/\xc2\x85",
                           "/\xee\x80\x80", "/\xef\xbf\xb0", "/\xf0\x9f\x98\x80"};
  CHECK(!node_of("/\xe2\x82\xac", false).invalid);
  for (size_t i = 0; i < SK_COUNT(refused); i++) {
    CHECK(node_of(refused[i], false).invalid);
  }
}

TEST(a_character_cannot_end_past_the_end_of_its_path) {
  const sk_bytes cut_short = {text("/\xc3\xa9").data, 2};
  sk_node node;
  CHECK_OK(sk_path_encrypt(KEYS, cut_short, false, test_buffer(), &node));
  CHECK(node.invalid);
}

TEST(payloads_have_their_golden_form) {
  check_payload("/app", text("secret"), GOLDEN_DATA);
  check_payload("/app", text(""), GOLDEN_EMPTY_DATA);
  check_payload("/app", (sk_bytes){0}, GOLDEN_NULL_DATA);
  check_payload("/zookeeper/quota/app", text("secret"), GOLDEN_MIRROR_DATA);
}

TEST(a_numbered_payload_has_its_golden_form_and_reads_as_a_plain_create) {
  sk_node from = node_of("/app/job-", true);
  sk_node to = node_of("/app/job-0000000042", false);
  sk_bytes value = text("secret");
  CHECK_OK(sk_payload_encrypt(KEYS, &from, &value, test_buffer()));
  CHECK(sk_equal(value, hex(GOLDEN_PENDING_DATA)));
  CHECK_OK(sk_payload_renumber(KEYS, &from, &to, 42, &value, test_buffer()));
  CHECK(sk_equal(value, hex(GOLDEN_NUMBERED_DATA)));
  CHECK_OK(open_as("/app/job-0000000042", value));
}

TEST(a_sealed_bundle_has_its_golden_form) {
  sk_buffer *sealed = test_buffer();
  CHECK(test_bundle()->serial == 5 && test_bundle()->time == 1700000000 && KEYS->writing->id == 7);
  CHECK_OK(sk_seal(test_bundle()->fields, sealed));
  CHECK(holds(sealed, hex(GOLDEN_SEALED_BUNDLE)));
  for (size_t i = 0; i < sealed->size; i++) {
    sealed->data[i] ^= 1;
    CHECK(sk_unseal(sk_buffer_from(sealed, 0), test_buffer()) == SK_E_SEALED_FOREIGN);
    sealed->data[i] ^= 1;
  }
}

static sk_error bundle_with(const char *field) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  sk_buffer *fields = test_buffer();
  CHECK_OK(sk_buffer_append(fields, test_bundle()->fields));
  CHECK_OK(sk_buffer_append(fields, hex(field)));
  return sk_bundle_new(sk_buffer_from(fields, 0), &bundle);
}

TEST(an_unknown_field_is_skipped_unless_it_must_be_understood) {
  CHECK_OK(bundle_with("0000ffff00000001aa"));
  CHECK(bundle_with("8000ffff00000001aa") == SK_E_BUNDLE_FORMAT);
  CHECK(bundle_with("0000ffff00000002aa") == SK_E_MALFORMED);
}

TEST(any_bytes_round_trip_as_a_path) {
  const char *pieces[] = {"/",
                          "/",
                          "/",
                          "a",
                          ".",
                          "zookeeper",
                          "quota",
                          "config",
                          "zookeeper_stats",
                          "~",
                          "\1",
                          "\xc3\xa9",
                          "\xff",
                          "\xf0\x9f\x98\x80",
                          "0123456789abcde"};
  for (int round = 0; round < 5000; round++) {
    sk_buffer *plain = test_buffer();
    sk_buffer *stored = test_buffer();
    sk_buffer *back = test_buffer();
    sk_node there;
    sk_node again;
    for (uint32_t count = test_random(9); count > 0; count--) {
      uint32_t pick = test_random(SK_COUNT(pieces) + 1);
      CHECK_OK(sk_buffer_append(plain, pick < SK_COUNT(pieces) ? text(pieces[pick]) : hex("00")));
    }
    bool sequential = test_random(4) == 0;
    CHECK_OK(sk_path_encrypt(KEYS, sk_buffer_from(plain, 0), sequential, stored, &there));
    CHECK_OK(sk_path_decrypt(KEYS, sk_buffer_from(stored, 0), sequential, back, &again));
    CHECK(holds(back, sk_buffer_from(plain, 0)) && there.place == again.place);
    CHECK(sk_equal(SK_ARRAY(there.siv.bytes), SK_ARRAY(again.siv.bytes)));
    CHECK(!contains(sk_buffer_from(stored, 0), text("0123456789")));
  }
}

TEST(a_name_does_not_open_under_another_parent_or_in_another_form) {
  CHECK(is_refused("/" GOLDEN_CHILD, false));
  CHECK(is_refused("/" GOLDEN_APP "/" GOLDEN_APP, false));
  CHECK(is_refused("/" GOLDEN_APP "//" GOLDEN_CHILD, false));
  CHECK(is_refused("/zookeeper/" GOLDEN_APP, false));
  CHECK(is_refused("/" GOLDEN_APP "/~" GOLDEN_PENDING, false));
  CHECK(is_refused("/" GOLDEN_APP "/" GOLDEN_PENDING, false));
  CHECK(is_refused("/" GOLDEN_APP "/" GOLDEN_NUMBERED, true));
  CHECK(is_refused("/" GOLDEN_USER, false));
  CHECK(is_refused(GOLDEN_APP, false));
  CHECK(is_refused("/app", false));
  CHECK(is_refused("/" GOLDEN_APP "/", false));
  CHECK(is_refused("//", false));
  CHECK(is_refused("/" GOLDEN_APP "/zookeeper_limits", false));
}

TEST(a_stored_name_with_nothing_after_its_siv_is_refused) {
  CHECK(is_refused("/AAAAAAAAAAAAAAAAAAAAAA", false));
}

TEST(every_change_to_a_name_is_noticed) {
  char stored[] = "/" GOLDEN_APP;
  for (size_t i = 1; i < sizeof stored - 1; i++) {
    char original = stored[i];
    for (int other = 1; other < 256; other++) {
      stored[i] = (char)other;
      CHECK(is_refused(stored, false) == (stored[i] != original));
    }
    stored[i] = original;
  }
}

TEST(the_roots_payload_cannot_pass_for_that_of_the_quota_node_which_shares_its_siv) {
  sk_node root = node_of("/", false);
  sk_bytes value = text("secret");
  CHECK_OK(sk_payload_encrypt(KEYS, &root, &value, test_buffer()));
  CHECK_OK(open_as("/", value));
  CHECK(open_as("/zookeeper/quota", value) == SK_E_INTEGRITY);
}

TEST(every_change_to_a_payload_is_noticed) {
  sk_buffer *stored = test_buffer();
  CHECK_OK(sk_buffer_append(stored, hex(GOLDEN_DATA)));
  for (size_t bit = 0; bit < 8 * stored->size; bit++) {
    stored->data[bit / 8] ^= 1 << bit % 8;
    bool unknown_key = bit / 8 >= 4 && bit / 8 < 8 && sk_load_u32(stored->data + 4) != 6;
    CHECK(open_as("/app", sk_buffer_from(stored, 0)) ==
          (unknown_key ? SK_E_UNKNOWN_KEY : SK_E_INTEGRITY));
    stored->data[bit / 8] ^= 1 << bit % 8;
    CHECK(open_as("/app", (sk_bytes){stored->data, bit / 8}) == SK_E_INTEGRITY);
  }
}

TEST(a_payload_opens_only_at_its_own_node) {
  CHECK(open_as("/other", hex(GOLDEN_DATA)) == SK_E_INTEGRITY);
  CHECK(open_as("/zookeeper/quota/app", hex(GOLDEN_DATA)) == SK_E_INTEGRITY);
  CHECK(open_as("/app", hex(GOLDEN_MIRROR_DATA)) == SK_E_INTEGRITY);
  CHECK(open_as("/app/job-", hex(GOLDEN_PENDING_DATA)) == SK_E_INTEGRITY);
  CHECK(open_as("/app/job-0000000043", hex(GOLDEN_NUMBERED_DATA)) == SK_E_INTEGRITY);
  CHECK(open_as("/app", (sk_bytes){0}) == SK_E_INTEGRITY);
  CHECK_OK(open_as("/", text("")));
}

TEST(only_a_pending_payload_of_the_same_prefix_is_numbered) {
  sk_node from = node_of("/app/other-", true);
  sk_node to = node_of("/app/other-0000000001", false);
  sk_node stored = node_of("/app", false);
  sk_bytes value = hex(GOLDEN_PENDING_DATA);
  CHECK(sk_payload_renumber(KEYS, &from, &to, 1, &value, test_buffer()) == SK_E_INTEGRITY);
  value = hex(GOLDEN_DATA);
  CHECK(sk_payload_renumber(KEYS, &stored, &to, 1, &value, test_buffer()) == SK_E_INTEGRITY);
}

TEST(a_quota_value_is_clear_only_if_it_fits_the_grammar) {
  const char *path = "/zookeeper/quota/app/zookeeper_limits";
  const char *others[] = {
      "secret",   "count=1,secret=2",          "count=", "count=1bytes=2",
      "count=1,", "count=9223372036854775808", "5",      "count=1,count=2,count=3,count=4,secret"};
  sk_node node = node_of(path, false);
  CHECK_OK(open_as(path, text("count=5,bytes=-1=;byteHardLimit=7;countHardLimit=9")));
  for (size_t i = 0; i < SK_COUNT(others); i++) {
    sk_bytes value = text(others[i]);
    CHECK(sk_payload_encrypt(KEYS, &node, &value, test_buffer()) == SK_E_INVALID);
    CHECK(open_as(path, value) == SK_E_INTEGRITY);
  }
}

static sk_error bundle_after(const char *field) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  sk_buffer *fields = test_buffer();
  CHECK_OK(sk_buffer_append(fields, hex(field)));
  CHECK_OK(sk_buffer_append(fields, test_bundle()->fields));
  return sk_bundle_new(sk_buffer_from(fields, 0), &bundle);
}

TEST(key_ids_must_rise) {
  CHECK_OK(bundle_after("80000008000000080000000000000003"));
  CHECK(bundle_after("80000008000000080000000700000003") == SK_E_MALFORMED);
  CHECK(bundle_with("80000008000000080000000700000003") == SK_E_MALFORMED);
}

TEST(a_later_version_key_state_or_policy_condition_is_refused) {
  CHECK(bundle_after("800000010000000400000002") == SK_E_BUNDLE_FORMAT);
  CHECK(bundle_after("80000008000000080000000900000004") == SK_E_BUNDLE_FORMAT);
  CHECK(bundle_after("800000150000002c0000000100000014000000100000000900000008000000000000000000000"
                     "000000000000000000000000000") == SK_E_BUNDLE_FORMAT);
}

static const sk_xaes *writing_cipher(void) {
  static sk_xaes cipher;
  CHECK_OK(sk_xaes_init(&cipher, SK_ARRAY(KEYS->writing->secret)));
  return &cipher;
}

/* As a later enclave might write it: with a good tag, whatever the first four bytes are. */
static sk_error open_with_header(const char *front) {
  sk_node node = node_of("/app", false);
  sk_buffer *stored = test_buffer();
  sk_buffer *associated = test_buffer();
  sk_bytes nonce = {hex(GOLDEN_DATA).data + 8, SK_XAES_NONCE_SIZE};
  CHECK_OK(sk_buffer_append(stored, hex(front)));
  CHECK_OK(sk_buffer_append_u32(stored, 7));
  CHECK_OK(sk_buffer_append(stored, nonce));
  CHECK_OK(sk_buffer_append(associated, sk_buffer_from(stored, 0)));
  CHECK_OK(sk_buffer_append(associated, hex("00")));
  CHECK_OK(sk_buffer_append(associated, SK_ARRAY(node.siv.bytes)));
  CHECK_OK(
      sk_xaes_seal(writing_cipher(), nonce.data, sk_buffer_from(associated, 0), text("x"), stored));
  return open_as("/app", sk_buffer_from(stored, 0));
}

TEST(an_authentic_payload_of_an_unknown_version_kind_or_flag_is_refused) {
  const char *unknown[] = {"02000000", "01020000", "01040000", "01000100", "01000001"};
  CHECK_OK(open_with_header("01000000"));
  for (size_t i = 0; i < SK_COUNT(unknown); i++) {
    CHECK(open_with_header(unknown[i]) == SK_E_INTEGRITY);
  }
  CHECK(sk_xaes_open(writing_cipher(), hex(GOLDEN_DATA).data, text(""), text("short"),
                     test_buffer()) == SK_E_INTEGRITY);
}

static bool opens_with_padding(const char *last_block) {
  sk_bytes padded = hex(last_block);
  uint8_t raw[2 * SK_BLOCK_SIZE];
  char stored[45] = "/";
  sk_block state = KEYS->names.initial;
  sk_block siv;
  memcpy(raw + SK_BLOCK_SIZE, padded.data, padded.size);
  CHECK_OK(sk_siv_absorb(&KEYS->names, &state, SK_ARRAY(KEYS->root.bytes)));
  CHECK_OK(sk_siv_seal(&KEYS->names, state, raw + SK_BLOCK_SIZE, padded.size, &siv));
  memcpy(raw, siv.bytes, SK_BLOCK_SIZE);
  sk_base64url_encode((sk_bytes){raw, SK_BLOCK_SIZE + padded.size}, (uint8_t *)stored + 1);
  return !is_refused(stored, false);
}

TEST(an_authentic_name_without_its_padding_is_refused) {
  CHECK(opens_with_padding("61707080000000000000000000000000"));
  CHECK(!opens_with_padding("61707081000000000000000000000000"));
  CHECK(!opens_with_padding("61707080"));
}

/* The last name of `path`, as its parent's listing would have it. */
static sk_error as_child(const char *parent, const char *path) {
  sk_buffer *stored = test_buffer();
  sk_node node;
  CHECK_OK(sk_path_encrypt(KEYS, text(path), false, stored, &node));
  sk_bytes rest = sk_buffer_from(stored, 0);
  sk_bytes name;
  while (sk_take_until(&rest, '/', &name)) {
  }
  node = node_of(parent, false);
  return sk_path_decrypt_child(KEYS, name, test_buffer(), &node);
}

TEST(no_listing_has_an_invalid_name_or_a_child_of_a_quota_value) {
  CHECK_OK(as_child("/app", "/app/x"));
  CHECK(as_child("/app", "/app/..") == SK_E_INTEGRITY);
  CHECK(as_child("/zookeeper/quota/app/zookeeper_limits", "/app/zookeeper_limits/x") ==
        SK_E_INTEGRITY);
}

static bool id_becomes(const char *id, sk_direction direction, const char *expected) {
  sk_buffer *out = test_buffer();
  return sk_id_translate(KEYS, text(id), direction, out) == SK_OK && holds(out, text(expected));
}

TEST(the_only_clear_part_of_an_id_is_zookeepers_mask_for_a_hash) {
  const char *forged[] = {"x", (GOLDEN_USER ":y"), (GOLDEN_USER ":x:")};
  CHECK(id_becomes(GOLDEN_USER ":x", SK_RESTORE, "alice:x"));
  CHECK(!id_becomes("alice:x", SK_CONCEAL, GOLDEN_USER ":x"));
  for (size_t i = 0; i < SK_COUNT(forged); i++) {
    CHECK(sk_id_translate(KEYS, text(forged[i]), SK_RESTORE, test_buffer()) == SK_E_INTEGRITY);
  }
}

/* The length that a client sees for a stored one, or -1 if that is refused. */
static int32_t plain_length(const char *path, int32_t length) {
  sk_node node = node_of(path, false);
  return sk_payload_plain_length(&node, &length) == SK_OK ? length : -1;
}

TEST(only_a_clear_or_built_in_node_has_a_length_without_the_overhead) {
  CHECK(plain_length("/zookeeper/config", 100) == 100);
  CHECK(plain_length("/", 0) == 0);
  CHECK(plain_length("/app", 0) == -1);
}

TEST(a_memo_answers_only_the_very_question_that_it_noted) {
  sk_memo memo = {0};
  const sk_block salt = {0};
  sk_block siv = {0};
  sk_bytes result;
  const sk_question noted = {1, {{0}}, text("a long name")};
  /* These differ where the choice of a set does not look. */
  const sk_question others[] = {
      {2, {{0}}, noted.text}, {1, {{[15] = 1}}, noted.text}, {1, {{0}}, text("A long name")}};
  sk_memo_note(&memo, &salt, &noted, &siv, text("stored"));
  CHECK(sk_memo_recall(&memo, &salt, &noted, &siv, &result) && sk_equal(result, text("stored")));
  for (size_t i = 0; i < SK_COUNT(others); i++) {
    CHECK(!sk_memo_recall(&memo, &salt, &others[i], &siv, &result));
  }
}
