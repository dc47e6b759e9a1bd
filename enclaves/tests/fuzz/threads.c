/* Threads share one enclave with no lock of the host's, under ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "dialogues.h"
#include "rig.h"
#include "securekeeper_t.h"

enum { THREADS = 4, ROUNDS = 100 };

typedef struct {
  sk_buffer visit; /* a whole connection, which reads the golden payload */
  sk_buffer bundles[ROUNDS];
  int turned_away;
} caller;

static sk_bytes call(caller *self, const sk_buffer *frames, uint8_t output[4096]) {
  size_t ready;
  int error;
  while ((error = ecall_exchange(frames->data, frames->size, output, 4096, &ready)) ==
         SK_E_MISUSE) {
    self->turned_away++;
    sched_yield();
  }
  CHECK(error == SK_OK && ready <= 4096);
  return (sk_bytes){output, ready};
}

static void *work(void *argument) {
  caller *self = argument;
  uint8_t output[4096];
  for (int round = 0; round < ROUNDS; round++) {
    call(self, &self->bundles[round], output);
    for (int i = 0; i < 10; i++) {
      CHECK(contains(call(self, &self->visit, output), text("secret")));
    }
  }
  return NULL;
}

static void prepare(caller *self, uint32_t handle) {
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_OPEN, handle, RIG_SETTINGS));
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_TLS, handle, RIG_CONNECT_REQUEST));
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_ZOOKEEPER, handle, RIG_CONNECT_REPLY));
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_TLS, handle, dialogue_at(0).request));
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_ZOOKEEPER, handle, dialogue_at(0).reply));
  CHECK_OK(sk_frame_put(&self->visit, SK_FRAME_CLOSE, handle, text("")));
  for (int round = 0; round < ROUNDS; round++) {
    sk_buffer *sealed = test_buffer();
    rig_sealed_bundle((uint8_t)(round + 1), sealed);
    CHECK_OK(sk_frame_put(&self->bundles[round], SK_FRAME_LOAD, handle, sk_buffer_from(sealed, 0)));
  }
}

int main(void) {
  static caller callers[THREADS];
  pthread_t threads[THREADS];
  int turned_away = 0;
  rig_reset();
  for (uint32_t i = 0; i < THREADS; i++) {
    prepare(&callers[i], i);
  }
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_create(&threads[i], NULL, work, &callers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    turned_away += callers[i].turned_away;
  }
  printf("threads: %d calls, and %d more turned away while another was inside\n",
         THREADS * ROUNDS * 11, turned_away);
  return 0;
}
