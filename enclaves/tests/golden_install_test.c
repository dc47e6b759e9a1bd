/* The entry enclave's ecalls install what release 1 delivered, and load what it sealed. */
#include "bundles.h"
#include "ecalls.h"

static bool is_done(sk_frame answer, sk_bytes body) {
  return answer.type == SK_FRAME_DONE && sk_equal(answer.body, body);
}

TEST(installing_the_golden_delivery_puts_it_in_force_and_gives_its_golden_sealed_form) {
  sk_enclave *root = started_enclave();
  root->challenge = golden_challenge();
  CHECK(is_done(ask(SK_FRAME_INSTALL, hex(GOLDEN_DELIVERY)), hex(GOLDEN_SEALED_DELIVERY)));
  CHECK(root->bundle && sk_equal(root->bundle->fields, golden_fields()));
}

TEST(loading_the_golden_sealed_form_puts_the_same_bundle_in_force) {
  sk_enclave *root = started_enclave();
  CHECK(is_done(ask(SK_FRAME_LOAD, hex(GOLDEN_SEALED_DELIVERY)), text("")));
  CHECK(root->bundle && sk_equal(root->bundle->fields, golden_fields()));
}
