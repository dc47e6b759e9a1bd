/* Any bytes as a bundle's fields, as a sealed bundle and as a delivery. */
#include "fuzzer.h"
#include "provisioning/provision.h"
#include "provisioning/seal.h"
#include "storage/payload.h"

/* A bundle that is accepted has keys that work. */
static void as_fields(sk_bytes input) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  sk_bytes value = text("data");
  sk_node node;
  if (sk_bundle_new(input, &bundle) == SK_OK) {
    CHECK_OK(sk_path_encrypt(&bundle->keys, text("/app"), false, test_buffer(), &node));
    CHECK_OK(sk_payload_encrypt(&bundle->keys, &node, &value, test_buffer()));
    CHECK_OK(sk_payload_decrypt(&bundle->keys, &node, &value, test_buffer()));
  }
}

/* The challenge is for whatever deployment the manifest names, so that the signature is read. */
static void as_delivery(sk_bytes input) {
  static sk_challenge challenge;
  sk_bytes rest = input;
  sk_bytes manifest;
  if (challenge.tls_key == PSA_KEY_ID_NULL) {
    CHECK_OK(sk_provision_answer(&challenge, 1, hex(GOLDEN_SEALED_BUNDLE), test_buffer()));
  }
  if (sk_take_sized(&rest, &manifest) == SK_OK &&
      sk_deployment_of(manifest, challenge.deployment) != SK_OK) {
    sk_wipe(challenge.deployment, SK_HASH_SIZE);
  }
  CHECK(sk_provision_accept(&challenge, input, test_buffer()) != SK_OK);
}

void fuzz(sk_bytes input) {
  as_fields(input);
  as_delivery(input);
  CHECK((sk_unseal(input, test_buffer()) == SK_OK) == sk_equal(input, hex(GOLDEN_SEALED_BUNDLE)));
}

#define GENERATOR                                                      \
  "046b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296" \
  "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"

void fuzz_seeds(void (*add)(sk_bytes)) {
  sk_bytes delivery = message("xxxs", "80000002000000430101" GENERATOR,
                              "00" GOLDEN_DATA "0102030405060708090a", GENERATOR, "secrets");
  add(fuzz_bundle()->fields);
  add(hex(GOLDEN_SEALED_BUNDLE));
  add((sk_bytes){delivery.data + 4, delivery.size - 4});
}
