/* Any bytes as a node's data. They round-trip, and as a stored value only a real one opens. */
#include "fuzzer.h"
#include "storage/payload.h"

static const char *const PATHS[] = {"/app", "/app/job-", "/zookeeper/quota/app", "/",
                                    "/zookeeper/quota/app/zookeeper_stats"};
enum { PENDING = 1, QUOTA_VALUE = 4 };

static bool is_real(size_t place, sk_bytes value) {
  const char *real[][3] = {{GOLDEN_DATA, GOLDEN_NULL_DATA, GOLDEN_EMPTY_DATA},
                           {GOLDEN_PENDING_DATA},
                           {GOLDEN_MIRROR_DATA},
                           {""}};
  bool found = false;
  for (size_t i = 0; i < 3 && real[place][i]; i++) {
    found |= sk_equal(value, hex(real[place][i]));
  }
  return found;
}

void fuzz(sk_bytes input) {
  sk_keys *keys = &fuzz_bundle()->keys;
  size_t place = fuzz_byte(&input) % SK_COUNT(PATHS);
  sk_node node;
  CHECK_OK(sk_path_encrypt(keys, text(PATHS[place]), place == PENDING, test_buffer(), &node));

  sk_bytes value = input;
  bool opens = sk_payload_decrypt(keys, &node, &value, test_buffer()) == SK_OK;
  CHECK(place == QUOTA_VALUE || opens == is_real(place, input));

  value = input;
  bool accepted = sk_payload_encrypt(keys, &node, &value, test_buffer()) == SK_OK;
  CHECK(accepted == (place != QUOTA_VALUE || opens));
  if (accepted) {
    CHECK_OK(sk_payload_decrypt(keys, &node, &value, test_buffer()));
    CHECK(sk_equal(value, input));
  }
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  add(hex("00" GOLDEN_DATA));
  add(hex("00" GOLDEN_NULL_DATA));
  add(hex("01" GOLDEN_PENDING_DATA));
  add(hex("02" GOLDEN_MIRROR_DATA));
  add(text("\4count=5,bytes=-1=;byteHardLimit=7;countHardLimit=9223372036854775807"));
}
