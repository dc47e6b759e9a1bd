/* Any bytes as frames. What is read can be written back, byte for byte. */
#include "fuzzer.h"

void fuzz(sk_bytes input) {
  sk_buffer *again = test_buffer();
  sk_bytes rest = input;
  size_t read = 0;
  for (sk_frame frame; sk_frame_take(&rest, &frame) == SK_OK; read = input.size - rest.size) {
    CHECK_OK(sk_frame_put(again, (sk_frame_type)frame.type, frame.handle, frame.body));
  }
  CHECK(holds(again, (sk_bytes){input.data, read}));
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  add(hex("000000070000000100000002abcd000000060000000100000000"));
}
