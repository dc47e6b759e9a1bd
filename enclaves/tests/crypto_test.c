#include "base/base64url.h"
#include "check.h"
#include "storage/sequence.h"

static void check_siv(const char *key, const char **associated, const char *plain,
                      const char *sealed) {
  sk_siv siv;
  sk_block iv;
  sk_buffer *message = test_buffer();
  CHECK_OK(sk_siv_init(&siv, hex(key)));
  sk_block state = siv.initial;
  for (; *associated; associated++) {
    CHECK_OK(sk_siv_absorb(&siv, &state, hex(*associated)));
  }
  CHECK_OK(sk_buffer_append(message, hex(plain)));
  CHECK_OK(sk_siv_seal(&siv, state, message->data, message->size, &iv));
  sk_bytes expected = hex(sealed);
  CHECK(sk_skip(&expected, SK_ARRAY(iv.bytes)) && holds(message, expected));

  CHECK_OK(sk_siv_open(&siv, state, message->data, message->size, iv));
  CHECK(holds(message, hex(plain)));
  CHECK(sk_siv_open(&siv, state, message->data, message->size, iv) == SK_E_INTEGRITY);
  CHECK(message->data[0] == 0 && message->data[message->size - 1] == 0);
}

TEST(siv_gives_the_answer_of_rfc_5297_a1) {
  check_siv("fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
            (const char *[]){"101112131415161718191a1b1c1d1e1f2021222324252627", NULL},
            "112233445566778899aabbccddee",
            "85632d07c6e8f37f950acd320a2ecc9340c02b9690c4dc04daef7f6afe5c");
}

TEST(siv_gives_the_answer_of_rfc_5297_a2) {
  check_siv("7f7e7d7c7b7a79787776757473727170404142434445464748494a4b4c4d4e4f",
            (const char *[]){
                "00112233445566778899aabbccddeeffdeaddadadeaddadaffeeddccbbaa99887766554433221100",
                "102030405060708090a0", "09f911029d74e35bd84156c5635688c0", NULL},
            "7468697320697320736f6d6520706c61696e7465787420746f20656e6372797074207573696e6720534956"
            "2d414553",
            "7bdb6e3b432667eb06f4d14bff2fbd0fcb900f2fddbe404326601965c889bf17dba77ceb094fa663b7a3f7"
            "48ba8af829ea64ad544a272e9c485b62a3fd5c0d");
}

static void check_xaes(uint8_t key_byte, const char *associated, const char *sealed) {
  const uint8_t *nonce = text("ABCDEFGHIJKLMNOPQRSTUVWX").data;
  uint8_t key[SK_KEY_SIZE];
  sk_xaes xaes;
  sk_buffer *out = test_buffer();
  sk_buffer *back = test_buffer();
  memset(key, key_byte, sizeof key);
  CHECK_OK(sk_xaes_init(&xaes, SK_ARRAY(key)));
  CHECK_OK(sk_xaes_seal(&xaes, nonce, text(associated), text("XAES-256-GCM"), out));
  CHECK(holds(out, hex(sealed)));
  CHECK_OK(sk_xaes_open(&xaes, nonce, text(associated), hex(sealed), back));
  CHECK(holds(back, text("XAES-256-GCM")));

  back = test_buffer();
  CHECK(sk_xaes_open(&xaes, nonce, text("other"), hex(sealed), back) == SK_E_INTEGRITY);
  CHECK(!contains(sk_buffer_from(back, 0), text("XAES")));
}

TEST(xaes_gives_the_answers_of_c2sp) {
  check_xaes(1, "", "ce546ef63c9cc60765923609b33a9a1974e96e52daf2fcf7075e2271");
  check_xaes(3, "c2sp.org/XAES-256-GCM",
             "986ec1832593df5443a179437fd083bf3fdb41abd740a21f71eb769d");
}

TEST(base64url_round_trips_every_length) {
  for (size_t size = 0; size < 70; size++) {
    uint8_t bytes[70];
    uint8_t encoded[100];
    uint8_t back[70];
    for (size_t i = 0; i < size; i++) {
      bytes[i] = (uint8_t)test_random(256);
    }
    sk_base64url_encode((sk_bytes){bytes, size}, encoded);
    CHECK(sk_base64url_decoded_size(sk_base64url_encoded_size(size)) == size);
    CHECK(sk_base64url_decode((sk_bytes){encoded, sk_base64url_encoded_size(size)}, back));
    CHECK(sk_equal((sk_bytes){bytes, size}, (sk_bytes){back, size}));
  }
}

TEST(base64url_accepts_only_the_canonical_text) {
  const char *refused[] = {"A",    "AB",   "AAB",     "AA==",   "AA+A",
                           "AA/A", "AA A", "\377AAA", "AAAA=A", "AAAAA"};
  uint8_t out[8];
  CHECK(sk_base64url_decode(text("-_8"), out) && out[0] == 0xfb && out[1] == 0xff);
  for (size_t i = 0; i < SK_COUNT(refused); i++) {
    CHECK(!sk_base64url_decode(text(refused[i]), out));
  }
}

TEST(sequence_numbers_are_written_as_java_writes_them) {
  const struct {
    int32_t number;
    const char *text;
  } cases[] = {
      {0, "0000000000"},          {INT32_MAX, "2147483647"},    {-1, "-000000001"},
      {-999999999, "-999999999"}, {-1000000000, "-1000000000"}, {INT32_MIN, "-2147483648"}};
  const char *others[] = {"",           "1",          "2147483648", "-000000000", "00000000001",
                          "000000000a", "-0000000001"};
  for (size_t i = 0; i < SK_COUNT(cases); i++) {
    sk_keys *keys = &test_bundle()->keys;
    sk_buffer *pending = test_buffer();
    sk_buffer *stored = test_buffer();
    sk_buffer *plain = test_buffer();
    sk_node nodes[2];
    CHECK_OK(sk_path_encrypt(keys, text("/"), true, pending, nodes));
    CHECK_OK(sk_sequence_number(keys, sk_buffer_from(pending, 0), cases[i].number, stored, nodes));
    CHECK_OK(sk_path_decrypt(keys, sk_buffer_from(stored, 0), false, plain, nodes));
    CHECK(sk_equal(sk_buffer_from(plain, 1), text(cases[i].text)));
    CHECK(sk_sequence_is_number(text(cases[i].text)));
  }
  for (size_t i = 0; i < SK_COUNT(others); i++) {
    CHECK(!sk_sequence_is_number(text(others[i])));
  }
}
