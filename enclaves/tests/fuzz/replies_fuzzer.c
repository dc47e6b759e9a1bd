/* Any bytes from the host. The golden payload reaches only a client that asked for its node. */
#include "dialogues.h"
#include "fuzzer.h"

void fuzz(sk_bytes input) {
  SK_CLEANUP(sk_session_free) sk_session session = connected(fuzz_bundle());
  sk_buffer *out = test_buffer();
  size_t asked = fuzz_byte(&input) % 16;
  CHECK_OK(sk_buffer_append(&session.from_client, dialogue_at(asked).request));
  CHECK_OK(sk_session_requests(&session, fuzz_bundle(), test_buffer()));
  CHECK_OK(sk_buffer_append(&session.from_host, input));
  sk_error ended = sk_session_replies(&session, fuzz_bundle(), out);
  CHECK(ended != SK_E_MEMORY && ended != SK_E_CRYPTO);

  sk_bytes message;
  for (sk_bytes rest = sk_buffer_from(out, 0); rest.size > 0;) {
    CHECK_OK(sk_take_sized(&rest, &message));
  }
  bool reads_app = asked == 0 || asked == 11;
  CHECK(reads_app || contains(input, text("secret")) ||
        !contains(sk_buffer_from(out, 0), text("secret")));
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  for (uint8_t i = 0; dialogue_at(i).request.size > 0; i++) {
    add(joined((sk_bytes){&i, 1}, dialogue_at(i).reply));
  }
}
