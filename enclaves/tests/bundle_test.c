/* Bundles that an owner signed, but that are not well formed. */
#include "bundles.h"
#include "golden_history.h"
#include "server.h"

enum { UNKNOWN_TAG = 999 };

#define ZERO_KEY "0000000000000000000000000000000000000000000000000000000000000000"

static sk_error adopt(sk_bytes fields) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  SK_CLEANUP(sk_server_release) sk_server *server = NULL;
  SK_TRY(sk_bundle_new(fields, &bundle));
  return sk_server_new(bundle, &server);
}

TEST(a_bundle_that_lacks_a_required_field_is_refused) {
  const sk_field required[] = {SK_FIELD_VERSION,      SK_FIELD_OWNERS,      SK_FIELD_SERIAL,
                               SK_FIELD_TIME,         SK_FIELD_KEY_STATE,   SK_FIELD_CERTIFICATE,
                               SK_FIELD_CLIENT_CA,    SK_FIELD_NAME_KEY,    SK_FIELD_ROOT_SIV,
                               SK_FIELD_SEQUENCE_KEY, SK_FIELD_PAYLOAD_KEY, SK_FIELD_TLS_KEY};
  /* The last field could pass for a serial or a time. */
  sk_bytes fields = with_field(golden_fields(), UNKNOWN_TAG, hex("0000000000000001"));
  CHECK_OK(adopt(fields));
  for (size_t i = 0; i < SK_COUNT(required); i++) {
    CHECK(adopt(without_field(fields, required[i])) == SK_E_MALFORMED);
  }
}

TEST(a_field_of_the_wrong_size_or_a_certificate_that_does_not_parse_is_refused) {
  sk_bytes fields = golden_fields();
  CHECK(adopt(with_field(without_field(fields, SK_FIELD_ROOT_SIV), SK_FIELD_ROOT_SIV,
                         hex(ZERO_KEY))) == SK_E_MALFORMED);
  CHECK(adopt(with_field(fields, SK_FIELD_CLIENT_CA, text("no DER"))) ==
        SK_E_CERTIFICATE_MALFORMED);
}

TEST(the_keys_of_a_history_have_one_size) {
  CHECK_OK(adopt(with_field(golden_fields(), SK_FIELD_HISTORY, hex(GOLDEN_HISTORY_KEYS))));
  CHECK(adopt(with_field(golden_fields(), SK_FIELD_HISTORY, hex(GOLDEN_HISTORY_KEYS "00"))) ==
        SK_E_MALFORMED);
}

/* Adds a payload key to `fields`: id 4 | state 4, and id 4 | key under `tag`. */
static sk_error add_key(sk_bytes fields, const char *state, uint32_t tag, const char *secret) {
  return adopt(with_field(with_field(fields, SK_FIELD_KEY_STATE, hex(state)), tag, hex(secret)));
}

TEST(a_payload_key_needs_a_known_state_and_a_secret_of_its_own) {
  const sk_field key = SK_FIELD_PAYLOAD_KEY;
  sk_bytes fields = golden_fields();
  CHECK_OK(add_key(fields, "0000000a00000001", key, "0000000a" ZERO_KEY));
  CHECK(add_key(fields, "0000000a00000000", key, "0000000a" ZERO_KEY) == SK_E_BUNDLE_FORMAT);
  CHECK(add_key(fields, "0000000a00000001", UNKNOWN_TAG, "0000000a" ZERO_KEY) == SK_E_MALFORMED);
  CHECK(add_key(fields, "0000000a00000001", key, "0000000b" ZERO_KEY) == SK_E_MALFORMED);
  CHECK(add_key(fields, "0000000a00000001", key, "0000000a" ZERO_KEY "00") == SK_E_MALFORMED);
}

TEST(exactly_one_payload_key_writes) {
  const sk_field key = SK_FIELD_PAYLOAD_KEY;
  sk_bytes keyless = without_field(without_field(golden_fields(), SK_FIELD_KEY_STATE), key);
  CHECK_OK(add_key(keyless, "0000000a00000002", key, "0000000a" ZERO_KEY));
  CHECK(add_key(keyless, "0000000a00000001", key, "0000000a" ZERO_KEY) == SK_E_MALFORMED);
  CHECK(add_key(golden_fields(), "0000000a00000002", key, "0000000a" ZERO_KEY) == SK_E_MALFORMED);
}
