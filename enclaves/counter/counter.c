/* The counter enclave: gives a pending name its number, and binds its payload to the result. */
#include <stdlib.h>

#include "boundary/enclave.h"
#include "storage/payload.h"
#include "storage/sequence.h"

const uint8_t sk_role = SK_KIND_COUNTER;

struct sk_role_state {
  sk_memo memo;
};

sk_error sk_role_adopt(sk_enclave *enclave, const sk_bundle *bundle) {
  (void)bundle;
  enclave->state = enclave->state ? enclave->state : malloc(sizeof *enclave->state);
  SK_ENSURE(enclave->state, SK_E_MEMORY);
  sk_wipe(enclave->state, sizeof *enclave->state);
  return SK_OK;
}

static SK_RESULT number_node(sk_keys *keys, sk_bytes request, sk_buffer *answer) {
  SK_LOCAL_BUFFER(path);
  SK_LOCAL_BUFFER(numbered);
  SK_LOCAL_BUFFER(payload);
  uint32_t number;
  sk_bytes stored;
  sk_node from;
  sk_node to;
  SK_TRY(sk_take_field(&request, &number, &stored));
  SK_TRY(sk_path_decrypt(keys, stored, true, &path, &from));
  SK_ENSURE(!from.invalid, SK_E_INVALID);
  SK_TRY(sk_sequence_append(&path, (int32_t)number));
  SK_TRY(sk_path_encrypt(keys, sk_buffer_from(&path, 0), false, &numbered, &to));
  SK_TRY(sk_payload_renumber(keys, &from, &to, number, &request, &payload));

  SK_TRY(sk_buffer_append_sized(answer, sk_buffer_from(&numbered, 0)));
  return sk_buffer_append(answer, request);
}

sk_error sk_role_handle(sk_enclave *enclave, sk_frame frame) {
  SK_LOCAL_BUFFER(answer);
  SK_ENSURE(frame.type == SK_FRAME_NUMBER, SK_E_MISUSE);
  enclave->bundle->keys.memo = &enclave->state->memo;
  SK_TRY(number_node(&enclave->bundle->keys, frame.body, &answer));
  return sk_frame_put(&enclave->out, SK_FRAME_DONE, frame.handle, sk_buffer_from(&answer, 0));
}
