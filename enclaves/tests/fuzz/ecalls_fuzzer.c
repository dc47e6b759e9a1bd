/*
 * Any sequence of ecalls. A step is kind 1 | handle 1 | capacity 1 | length 1 | bytes. Whatever
 * comes out is whole frames, and no frame but one for a client has the golden payload in clear.
 */
#include "dialogues.h"
#include "fuzzer.h"
#include "securekeeper_t.h"

/* The kinds of step beyond the frame types, which stand for a frame with the step's bytes. */
enum { RAW = SK_FRAME_VOUCH + 1, BUNDLE, SESSION, START, KIND_COUNT };

static void build_step(uint8_t kind, uint32_t handle, sk_bytes bytes, sk_buffer *frames) {
  if (kind == RAW) {
    CHECK_OK(sk_buffer_append(frames, bytes));
  } else if (kind == BUNDLE) {
    sk_buffer *sealed = test_buffer();
    rig_sealed_bundle(fuzz_byte(&bytes), sealed);
    CHECK_OK(sk_frame_put(frames, SK_FRAME_LOAD, handle, sk_buffer_from(sealed, 0)));
  } else if (kind == SESSION) {
    CHECK_OK(sk_frame_put(frames, SK_FRAME_OPEN, handle, RIG_SETTINGS));
    CHECK_OK(sk_frame_put(frames, SK_FRAME_TLS, handle, RIG_CONNECT_REQUEST));
    CHECK_OK(sk_frame_put(frames, SK_FRAME_ZOOKEEPER, handle, RIG_CONNECT_REPLY));
  } else if (kind == START) {
    CHECK(ecall_start(handle) == SK_E_MISUSE);
  } else if (kind != SK_FRAME_CHALLENGE || bytes.size < 64) { /* its keys take milliseconds */
    CHECK_OK(sk_frame_put(frames, (sk_frame_type)kind, handle, bytes));
  }
}

/* Returns how many bytes are left in the enclave. */
static size_t cross(sk_bytes frames, size_t capacity, sk_buffer *out) {
  size_t start = out->size;
  size_t ready = 0;
  uint8_t *room;
  CHECK_OK(sk_buffer_extend(out, capacity, &room));
  size_t size = ecall_exchange(frames.data, frames.size, room, capacity, &ready) != SK_OK ? 0
                : ready < capacity                                                        ? ready
                                   : capacity;
  sk_buffer_truncate(out, start + size);
  return ready - size;
}

void fuzz(sk_bytes input) {
  sk_buffer *out = test_buffer();
  bool host_knows = contains(input, text("secret"));
  rig_reset();
  while (input.size > 0) {
    sk_buffer *frames = test_buffer();
    sk_bytes bytes = {0};
    uint8_t kind = fuzz_byte(&input) % KIND_COUNT;
    uint32_t handle = fuzz_byte(&input);
    size_t capacity = 4 * (size_t)fuzz_byte(&input);
    size_t size = fuzz_byte(&input);
    CHECK_OK(sk_take(&input, size < input.size ? size : input.size, &bytes));
    build_step(kind, handle < 128 ? handle : handle * 8 - 1, bytes, frames);
    cross(sk_buffer_from(frames, 0), capacity, out);
  }
  while (cross((sk_bytes){0}, 4096, out) > 0) {
  }
  for (sk_bytes rest = sk_buffer_from(out, 0); rest.size > 0;) {
    sk_frame frame;
    CHECK_OK(sk_frame_take(&rest, &frame));
    CHECK(frame.type == SK_FRAME_TLS || host_knows || frame.type == SK_FRAME_FAILED ||
          !contains(frame.body, text("secret")));
  }
  rig_reset();
}

static sk_bytes step(uint8_t kind, sk_bytes bytes) {
  const uint8_t head[] = {kind, 1, 255, (uint8_t)bytes.size};
  return joined(SK_ARRAY(head), bytes);
}

void fuzz_seeds(void (*add)(sk_bytes)) {
  sk_bytes start = joined(step(BUNDLE, hex("02")), step(SESSION, hex("")));
  for (size_t i = 0; dialogue_at(i).request.size > 0; i++) {
    sk_bytes asked = joined(start, step(SK_FRAME_TLS, dialogue_at(i).request));
    add(joined(asked, step(SK_FRAME_ZOOKEEPER, dialogue_at(i).reply)));
  }
  add(joined(start, step(BUNDLE, hex("03"))));
  add(joined(joined(step(BUNDLE, hex("80")), step(SK_FRAME_OPEN, RIG_VERIFIED_SETTINGS)),
             step(SK_FRAME_TLS, RIG_CONNECT_REQUEST)));
  add(joined(joined(start, step(SK_FRAME_NARROW, hex(""))), step(BUNDLE, hex("02"))));
  add(joined(joined(step(BUNDLE, hex("02")), step(SK_FRAME_OPEN, RIG_SETTINGS)),
             step(SK_FRAME_TLS, text("stmk12345678"))));
}
