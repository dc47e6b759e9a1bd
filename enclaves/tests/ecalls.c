#include "ecalls.h"

#include "boundary/enclave.c" /* NOLINT(bugprone-suspicious-include): to reach the root */

enum { HANDLE = 7, ANSWER_MAX = 1 << 13 };

sk_enclave *started_enclave(void) {
  sk_challenge_clear(&root.challenge);
  sk_bundle_free(&root.bundle);
  sk_buffer_free(&root.out);
  root = (sk_enclave){.state = root.state}; /* which only the role could free */
  CHECK_OK(ecall_start(0));
  return &root;
}

sk_frame ask(sk_frame_type type, sk_bytes body) {
  sk_buffer *input = test_buffer();
  uint8_t *output;
  size_t ready = 0;
  sk_frame answer;
  CHECK_OK(sk_frame_put(input, type, HANDLE, body));
  CHECK_OK(sk_buffer_extend(test_buffer(), ANSWER_MAX, &output));
  CHECK_OK(ecall_exchange(input->data, input->size, output, ANSWER_MAX, &ready));
  CHECK(ready <= ANSWER_MAX);
  sk_bytes frames = {output, ready};
  CHECK_OK(sk_frame_take(&frames, &answer));
  CHECK(answer.handle == HANDLE && frames.size == 0);
  return answer;
}
