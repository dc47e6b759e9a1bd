/* Any bytes as a path, plain or stored. Each has one stored form, with or without the memo. */
#include "fuzzer.h"
#include "storage/name.h"

typedef sk_error path_function(sk_keys *, sk_bytes, bool, sk_buffer *, sk_node *);

static bool goes_there_and_back(path_function *there, path_function *back, sk_bytes path,
                                bool sequential) {
  static sk_memo memo;
  sk_keys *keys = &fuzz_bundle()->keys;
  sk_buffer *other = test_buffer();
  sk_buffer *again = test_buffer();
  sk_node first;
  sk_node second;
  keys->memo = &memo;
  sk_error error = there(keys, path, sequential, other, &first);
  keys->memo = NULL;
  CHECK(error == there(keys, path, sequential, test_buffer(), &second));
  if (error == SK_OK) {
    CHECK_OK(back(keys, sk_buffer_from(other, 0), sequential, again, &second));
    CHECK(holds(again, path) && first.place == second.place);
    CHECK(sk_equal(SK_ARRAY(first.siv.bytes), SK_ARRAY(second.siv.bytes)));
  }
  return error == SK_OK;
}

void fuzz(sk_bytes input) {
  bool sequential = fuzz_byte(&input) & 1;
  CHECK(goes_there_and_back(sk_path_encrypt, sk_path_decrypt, input, sequential));
  goes_there_and_back(sk_path_decrypt, sk_path_encrypt, input, sequential);
  sk_error error = sk_id_translate(&fuzz_bundle()->keys, input, SK_RESTORE, test_buffer());
  CHECK(error == SK_OK || error == SK_E_INTEGRITY);
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  add(text("0/" GOLDEN_APP "/" GOLDEN_CHILD));
  add(text("1/" GOLDEN_APP "/~" GOLDEN_PENDING));
  add(text("0/zookeeper/quota/" GOLDEN_APP "/zookeeper_limits"));
  add(text("0/zookeeper/securekeeper/\xc3\xa9/../"));
  add(text("0" GOLDEN_USER ":" GOLDEN_USER_HASH));
}
