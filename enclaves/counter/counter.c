/* The counter enclave. One instance gives pending names their numbers, and binds their payloads to
 * the result. In a verified deployment, another is the ledger. */
#include <stdlib.h>

#include "boundary/enclave.h"
#include "ledger.h"

const uint8_t sk_role = SK_KIND_COUNTER;

struct sk_role_state {
  sk_memo memo;
  sk_ledger *ledger; /* made by its first frame */
};

sk_error sk_role_adopt(sk_enclave *enclave, const sk_bundle *bundle) {
  enclave->state = enclave->state ? enclave->state : calloc(1, sizeof *enclave->state);
  SK_ENSURE(enclave->state, SK_E_MEMORY);
  /* A history has one set of keys, from its first entry to its last. */
  SK_ENSURE(!enclave->state->ledger ||
                sk_block_equal(&bundle->keys.root, enclave->bundle->keys.root.bytes),
            SK_E_REKEYED);
  sk_wipe(&enclave->state->memo, sizeof enclave->state->memo);
  return SK_OK;
}

static SK_RESULT number_node(sk_keys *keys, sk_bytes request, sk_buffer *answer) {
  SK_LOCAL_BUFFER(numbered);
  SK_LOCAL_BUFFER(payload);
  uint32_t number;
  sk_bytes stored;
  sk_node nodes[2];
  SK_TRY(sk_take_field(&request, &number, &stored));
  SK_TRY(sk_sequence_number(keys, stored, number, &numbered, nodes));
  SK_ENSURE(!nodes[0].invalid, SK_E_INVALID);
  SK_TRY(sk_payload_renumber(keys, &nodes[0], &nodes[1], number, &request, &payload));

  SK_TRY(sk_buffer_append_sized(answer, sk_buffer_from(&numbered, 0)));
  return sk_buffer_append(answer, request);
}

static SK_RESULT keep_ledger(sk_ledger **ledger, sk_keys *keys, sk_frame frame, sk_buffer *answer) {
  SK_ENSURE(keys->witnesses > 0 && frame.type >= SK_FRAME_RECORDS && frame.type <= SK_FRAME_VOUCH,
            SK_E_MISUSE);
  *ledger = *ledger ? *ledger : calloc(1, sizeof **ledger);
  SK_ENSURE(*ledger, SK_E_MEMORY);
  (*ledger)->keys = keys;
  return sk_ledger_handle(*ledger, frame, answer);
}

sk_error sk_role_handle(sk_enclave *enclave, sk_frame frame) {
  SK_LOCAL_BUFFER(answer);
  sk_keys *keys = &enclave->bundle->keys;
  keys->memo = &enclave->state->memo;
  SK_TRY(frame.type == SK_FRAME_NUMBER
             ? number_node(keys, frame.body, &answer)
             : keep_ledger(&enclave->state->ledger, keys, frame, &answer));
  return sk_frame_put(&enclave->out, SK_FRAME_DONE, frame.handle, sk_buffer_from(&answer, 0));
}
