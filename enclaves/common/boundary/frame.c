#include "frame.h"

#include <string.h>

#define ERROR_TEXT(name, text) [SK_E_##name] = #name ": " text,
static const char *const ERROR_TEXTS[] = {[SK_OK] = "OK: no error", SK_ERRORS(ERROR_TEXT)};

const char *sk_error_text(sk_error error) { return ERROR_TEXTS[error]; }

sk_error sk_frame_take(sk_bytes *input, sk_frame *frame) {
  SK_TRY(sk_take_u32(input, &frame->type));
  return sk_take_field(input, &frame->handle, &frame->body);
}

sk_error sk_frame_put(sk_buffer *out, sk_frame_type type, uint32_t handle, sk_bytes body) {
  SK_TRY(sk_buffer_reserve(out, SK_FRAME_HEADER_SIZE + body.size)); /* so the rest cannot fail */
  SK_TRY(sk_buffer_append_u32(out, type));
  return sk_buffer_append_field(out, handle, body);
}

sk_error sk_frame_put_error(sk_buffer *out, sk_frame_type type, uint32_t handle, sk_error error) {
  const char *text = sk_error_text(error);
  return sk_frame_put(out, type, handle, (sk_bytes){(const uint8_t *)text, strlen(text)});
}
