/* The native methods of org.securekeeper.jni.internal.LedgerCode: the ledger's code, outside any
 * enclave. It is for the owner's machine alone. */
#include <stdlib.h>

#include "cipher.h"
#include "ledger.h"

#define METHOD(type, name, ...)                                                \
  JNIEXPORT type JNICALL Java_org_securekeeper_jni_internal_LedgerCode_##name( \
      JNIEnv *env, jclass code, __VA_ARGS__)
#define HELD(handle) ((held *)(intptr_t)(handle))

typedef struct {
  sk_bundle *bundle;
  sk_memo memo;
  sk_ledger ledger;
} held;

METHOD(void, close, jlong handle) {
  held *closed = HELD(handle);
  for (size_t i = 0; i < SK_COUNT(closed->ledger.buckets); i++) {
    while (closed->ledger.buckets[i]) {
      sk_slot *freed = closed->ledger.buckets[i];
      closed->ledger.buckets[i] = freed->next;
      free(freed);
    }
  }
  sk_buffer_free(&closed->ledger.undo);
  sk_buffer_free(&closed->ledger.effects);
  sk_bundle_free(&closed->bundle);
  sk_wipe(&closed->memo, sizeof closed->memo);
  free(closed);
}

METHOD(jlong, open, jbyteArray fields) {
  held *made = calloc(1, sizeof *made);
  sk_error error = made ? open_keys(env, fields, &made->bundle) : SK_E_MEMORY;
  if (error != SK_OK) {
    if (made) {
      sk_bundle_free(&made->bundle);
      free(made);
    }
    result(env, error, (sk_bytes){0});
    return 0;
  }
  made->ledger.keys = &made->bundle->keys;
  made->ledger.keys->memo = &made->memo;
  return (jlong)(intptr_t)made;
}

METHOD(jbyteArray, call, jlong handle, jint type, jbyteArray body) {
  SK_LOCAL_BUFFER(copy);
  SK_LOCAL_BUFFER(answer);
  sk_error error = copy_in(env, body, &copy);
  if (error == SK_OK) {
    const sk_frame frame = {(uint32_t)type, 0, sk_buffer_from(&copy, 0)};
    error = sk_ledger_handle(&HELD(handle)->ledger, frame, &answer);
  }
  return result(env, error, answer.data ? sk_buffer_from(&answer, 0) : SK_LITERAL(""));
}

METHOD(jbyteArray, seal, jlong handle, jbyteArray checkpoint) {
  SK_LOCAL_BUFFER(copy);
  sk_checkpoint first = {0};
  sk_error error = copy_in(env, checkpoint, &copy);
  sk_bytes given = sk_buffer_from(&copy, 0);
  error = error != SK_OK ? error : SK_TAKE(&given, first);
  const sk_block seal = sk_ledger_seal(&HELD(handle)->ledger, first);
  return result(env, error, SK_ARRAY(seal.bytes));
}
