/* The ecalls. The generated edge code has copied their buffers into the enclave. */
#include "enclave.h"

#include "provisioning/seal.h"
#include "securekeeper_t.h"

static sk_enclave root;

static SK_RESULT adopt(sk_enclave *enclave, sk_bytes fields) {
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL;
  SK_TRY(sk_bundle_new(fields, &bundle));
  if (enclave->bundle) {
    SK_TRY(sk_succession_check(enclave->bundle, bundle));
  }
  SK_TRY(sk_role_adopt(enclave, bundle));
  SK_SWAP(enclave->bundle, bundle); /* so the old one is freed */
  return SK_OK;
}

static SK_RESULT install(sk_enclave *enclave, sk_bytes delivery, sk_buffer *sealed) {
  SK_LOCAL_BUFFER(fields);
  sk_error error = sk_provision_accept(&enclave->challenge, delivery, &fields);
  sk_challenge_clear(&enclave->challenge); /* a provisioning key is tried once */
  SK_TRY(error);
  SK_TRY(sk_seal(sk_buffer_from(&fields, 0), sealed));
  return adopt(enclave, sk_buffer_from(&fields, 0));
}

static SK_RESULT load(sk_enclave *enclave, sk_bytes sealed) {
  SK_LOCAL_BUFFER(fields);
  SK_TRY(sk_unseal(sealed, &fields));
  return adopt(enclave, sk_buffer_from(&fields, 0));
}

static SK_RESULT handle(sk_enclave *enclave, sk_frame frame) {
  SK_LOCAL_BUFFER(answer);
  switch (frame.type) {
    case SK_FRAME_CHALLENGE:
      SK_TRY(sk_provision_answer(&enclave->challenge, sk_role, frame.body, &answer));
      break;
    case SK_FRAME_INSTALL:
      SK_TRY(install(enclave, frame.body, &answer));
      break;
    case SK_FRAME_LOAD:
      SK_TRY(load(enclave, frame.body));
      break;
    default:
      return enclave->bundle ? sk_role_handle(enclave, frame) : SK_E_NO_KEYS;
  }
  return sk_frame_put(&enclave->out, SK_FRAME_DONE, frame.handle, sk_buffer_from(&answer, 0));
}

static SK_RESULT exchange(sk_enclave *enclave, sk_bytes input, uint8_t *output, size_t capacity,
                          size_t *ready) {
  SK_ENSURE(enclave->started && (input.size == 0 || enclave->out_sent == 0), SK_E_MISUSE);
  while (input.size > 0) {
    sk_frame frame;
    SK_TRY(sk_frame_take(&input, &frame));
    sk_error error = handle(enclave, frame);
    if (error != SK_OK) {
      SK_TRY(sk_frame_put_error(&enclave->out, SK_FRAME_FAILED, frame.handle, error));
    }
  }
  sk_bytes unsent = sk_buffer_from(&enclave->out, enclave->out_sent);
  size_t size = unsent.size < capacity ? unsent.size : capacity;
  *ready = unsent.size;
  sk_copy(output, (sk_bytes){unsent.data, size});
  enclave->out_sent += size;
  if (size == unsent.size) {
    sk_buffer_consume(&enclave->out, enclave->out_sent);
    enclave->out_sent = 0;
  }
  return SK_OK;
}

static bool enter(void) { return !__atomic_test_and_set(&root.busy, __ATOMIC_ACQUIRE); }

static int leave(sk_error error) {
  __atomic_clear(&root.busy, __ATOMIC_RELEASE);
  return (int)error;
}

int ecall_start(uint64_t cpu_features) {
  SK_ENSURE(enter(), SK_E_MISUSE);
  sk_error error = root.started ? SK_E_MISUSE : sk_crypto_start(cpu_features);
  root.started |= error == SK_OK;
  return leave(error);
}

int ecall_exchange(const uint8_t *input, size_t input_size, uint8_t *output, size_t capacity,
                   size_t *ready) {
  /* The edge code passes a null pointer on, whatever size came with it. */
  SK_ENSURE((input || input_size == 0) && (output || capacity == 0) && ready, SK_E_MISUSE);
  SK_ENSURE(enter(), SK_E_MISUSE);
  return leave(exchange(&root, (sk_bytes){input, input_size}, output, capacity, ready));
}
