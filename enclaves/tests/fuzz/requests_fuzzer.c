/* Any bytes from a client, in pieces. What goes out is whole messages, in the stored format. */
#include "dialogues.h"
#include "fuzzer.h"
#include "storage/payload.h"

/* The path and data of a getData or setData must be ciphertext that opens. */
static void check_path(sk_bytes message) {
  uint32_t xid;
  uint32_t opcode;
  sk_bytes path;
  sk_node node;
  CHECK_OK(sk_take_u32(&message, &xid));
  CHECK_OK(sk_take_u32(&message, &opcode));
  if ((opcode == 4 || opcode == 5) && sk_take_sized(&message, &path) == SK_OK) {
    sk_bytes data;
    CHECK_OK(sk_path_decrypt(&fuzz_bundle()->keys, path, false, test_buffer(), &node));
    if (opcode == 5 && sk_take_sized(&message, &data) == SK_OK) {
      CHECK_OK(sk_payload_decrypt(&fuzz_bundle()->keys, &node, &data, test_buffer()));
    }
  }
}

void fuzz(sk_bytes input) {
  SK_CLEANUP(sk_session_free) sk_session session = connected(fuzz_bundle());
  sk_buffer *out = test_buffer();
  sk_bytes piece;
  sk_error error = SK_OK;
  for (size_t size = 1 + 4 * (size_t)fuzz_byte(&input); input.size > 0 && error == SK_OK;) {
    CHECK_OK(sk_take(&input, size < input.size ? size : input.size, &piece));
    CHECK_OK(sk_buffer_append(&session.from_client, piece));
    error = sk_session_requests(&session, fuzz_bundle(), out);
  }
  for (sk_bytes rest = sk_buffer_from(out, 0); rest.size > 0;) {
    CHECK_OK(sk_take_sized(&rest, &piece));
    check_path(piece);
  }
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  for (size_t i = 0; dialogue_at(i).request.size > 0; i++) {
    add(joined(hex("ff"), dialogue_at(i).request));
  }
}
