/* The entry enclave's ecalls install what release 1 delivered, and load what it sealed. */
#include "boundary/enclave.c" /* NOLINT(bugprone-suspicious-include): to reach the root */
#include "bundles.h"

enum { HANDLE = 7, ANSWER_MAX = 1 << 13 };

/* Leaves a started enclave with no keys. */
static void restart(void) {
  sk_challenge_clear(&root.challenge);
  sk_bundle_free(&root.bundle);
  root.started = false;
  CHECK_OK(ecall_start(0));
}

/* The body of the one frame that answers, which must be DONE. */
static sk_bytes ask(sk_frame_type type, sk_bytes body) {
  sk_buffer *input = test_buffer();
  uint8_t *output;
  size_t ready;
  sk_frame answer;
  CHECK_OK(sk_frame_put(input, type, HANDLE, body));
  CHECK_OK(sk_buffer_extend(test_buffer(), ANSWER_MAX, &output));
  CHECK_OK(ecall_exchange(input->data, input->size, output, ANSWER_MAX, &ready));
  CHECK(ready <= ANSWER_MAX);
  sk_bytes frames = {output, ready};
  CHECK_OK(sk_frame_take(&frames, &answer));
  CHECK(answer.type == SK_FRAME_DONE && answer.handle == HANDLE && frames.size == 0);
  return answer.body;
}

TEST(installing_the_golden_delivery_puts_it_in_force_and_gives_its_golden_sealed_form) {
  restart();
  root.challenge = golden_challenge();
  CHECK(sk_equal(ask(SK_FRAME_INSTALL, hex(GOLDEN_DELIVERY)), hex(GOLDEN_SEALED_DELIVERY)));
  CHECK(root.bundle && sk_equal(root.bundle->fields, golden_fields()));
}

TEST(loading_the_golden_sealed_form_puts_the_same_bundle_in_force) {
  restart();
  CHECK(ask(SK_FRAME_LOAD, hex(GOLDEN_SEALED_DELIVERY)).size == 0);
  CHECK(root.bundle && sk_equal(root.bundle->fields, golden_fields()));
}
