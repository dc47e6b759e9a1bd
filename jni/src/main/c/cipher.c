/* The native methods of org.securekeeper.jni.Cipher: the enclaves' cipher code, outside any
 * enclave. It is for the owner's machine alone. */
#include "cipher.h"

#include <stdlib.h>
#include <sys/random.h>

#include "boundary/frame.h"
#include "certificate.h"
#include "history/history.h"
#include "platform/platform.h"
#include "storage/name.h"
#include "storage/payload.h"

#define METHOD(type, name, ...)                                                              \
  JNIEXPORT type JNICALL Java_org_securekeeper_jni_Cipher_##name(JNIEnv *env, jclass cipher, \
                                                                 ##__VA_ARGS__)
#define KEYS(handle) (&((sk_bundle *)(intptr_t)(handle))->keys)

void sk_platform_random(uint8_t *out, size_t size) {
  if (getrandom(out, size, 0) != (ssize_t)size) { /* a few bytes never come back short */
    abort();
  }
}

sk_error copy_in(JNIEnv *env, jbyteArray array, sk_buffer *copy) {
  uint8_t *added;
  if (array) {
    jsize size = (*env)->GetArrayLength(env, array);
    SK_TRY(sk_buffer_extend(copy, (size_t)size, &added));
    (*env)->GetByteArrayRegion(env, array, 0, size, (jbyte *)added);
  }
  return SK_OK;
}

jbyteArray result(JNIEnv *env, sk_error error, sk_bytes value) {
  if (error != SK_OK) {
    jclass type = (*env)->FindClass(env, "org/securekeeper/jni/Refusal");
    jmethodID make = (*env)->GetStaticMethodID(
        env, type, "of", "(Ljava/lang/String;)Lorg/securekeeper/jni/Refusal;");
    (*env)->Throw(env, (*env)->CallStaticObjectMethod(
                           env, type, make, (*env)->NewStringUTF(env, sk_error_text(error))));
    return NULL;
  }
  jbyteArray array = value.data ? (*env)->NewByteArray(env, (jsize)value.size) : NULL;
  if (array) {
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)value.size, (const jbyte *)value.data);
  }
  return array;
}

sk_error open_keys(JNIEnv *env, jbyteArray fields, sk_bundle **bundle) {
  SK_LOCAL_BUFFER(copy);
  SK_ENSURE(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("aes"), SK_E_PLATFORM);
  SK_TRY(sk_crypto_start(0));
  SK_TRY(copy_in(env, fields, &copy));
  return sk_bundle_new(sk_buffer_from(&copy, 0), bundle);
}

METHOD(jlong, open, jbyteArray fields) {
  sk_bundle *bundle = NULL;
  sk_error error = open_keys(env, fields, &bundle);
  if (error != SK_OK) {
    sk_bundle_free(&bundle);
    result(env, error, (sk_bytes){0});
  }
  return (jlong)(intptr_t)bundle;
}

METHOD(void, close, jlong handle) {
  sk_bundle *bundle = (sk_bundle *)(intptr_t)handle;
  sk_bundle_free(&bundle);
}

static SK_RESULT translate_path(JNIEnv *env, sk_keys *keys, bool encrypt, jbyteArray path,
                                bool sequential, sk_buffer *out, sk_node *node) {
  SK_LOCAL_BUFFER(copy);
  SK_TRY(copy_in(env, path, &copy));
  SK_TRY((encrypt ? sk_path_encrypt : sk_path_decrypt)(keys, sk_buffer_from(&copy, 0), sequential,
                                                       out, node));
  SK_ENSURE(!node->invalid, SK_E_INVALID);
  return node->place == SK_PLACE_RESERVED ? SK_E_DENIED : SK_OK;
}

METHOD(jbyteArray, path, jlong handle, jboolean encrypt, jbyteArray path, jboolean sequential) {
  SK_LOCAL_BUFFER(out);
  sk_node node;
  sk_error error = translate_path(env, KEYS(handle), encrypt, path, sequential, &out, &node);
  return result(env, error, sk_buffer_from(&out, 0));
}

METHOD(jbyteArray, payload, jlong handle, jboolean encrypt, jbyteArray plain_path,
       jbyteArray data) {
  SK_LOCAL_BUFFER(stored_path);
  SK_LOCAL_BUFFER(copy);
  SK_LOCAL_BUFFER(out);
  sk_node node;
  sk_error error = translate_path(env, KEYS(handle), true, plain_path, false, &stored_path, &node);
  error = error != SK_OK ? error : copy_in(env, data, &copy);
  sk_bytes value = sk_buffer_from(&copy, 0);
  if (error == SK_OK) {
    error = (encrypt ? sk_payload_encrypt : sk_payload_decrypt)(KEYS(handle), &node, &value, &out);
  }
  return result(env, error, value);
}

METHOD(jbyteArray, note, jlong handle, jbyteArray sealed) {
  SK_LOCAL_BUFFER(copy);
  SK_LOCAL_BUFFER(out);
  sk_error error = copy_in(env, sealed, &copy);
  sk_bytes value = sk_buffer_from(&copy, 0);
  error = error != SK_OK ? error : sk_payload_decrypt(KEYS(handle), SK_NOTE_NODE, &value, &out);
  return result(env, error, value);
}

METHOD(jbyteArray, id, jlong handle, jboolean encrypt, jbyteArray id) {
  SK_LOCAL_BUFFER(copy);
  SK_LOCAL_BUFFER(out);
  sk_error error = copy_in(env, id, &copy);
  if (error == SK_OK) {
    error = sk_id_translate(KEYS(handle), sk_buffer_from(&copy, 0),
                            encrypt ? SK_CONCEAL : SK_RESTORE, &out);
  }
  return result(env, error, sk_buffer_from(&out, 0));
}

static SK_RESULT decide(JNIEnv *env, sk_bundle *bundle, jbyteArray certificate, jbyteArray path,
                        bool sequential, sk_demand demand, int32_t *verdict) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt parsed = {0};
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  SK_LOCAL_BUFFER(der);
  SK_LOCAL_BUFFER(plain);
  SK_LOCAL_BUFFER(stored);
  sk_node node;
  SK_TRY(copy_in(env, certificate, &der));
  SK_TRY(copy_in(env, path, &plain));
  SK_TRY(sk_certificate_parse(&parsed, sk_buffer_from(&der, 0)));
  SK_TRY(sk_certificate_facts(&parsed, &client.facts));
  SK_TRY(sk_client_bind(&client, &bundle->policy));
  SK_TRY(sk_path_encrypt(&bundle->keys, sk_buffer_from(&plain, 0), sequential, &stored, &node));
  *verdict = sk_policy_decide(&bundle->policy, &client, &node, sk_buffer_from(&plain, 0), demand);
  return SK_OK;
}

METHOD(jint, decide, jlong handle, jbyteArray certificate, jbyteArray path, jboolean sequential,
       jint rights, jint size, jboolean blind, jboolean ephemeral) {
  const sk_demand demand = {(uint32_t)rights, (uint32_t)size, blind, ephemeral};
  int32_t verdict = SK_DENIED;
  result(
      env,
      decide(env, (sk_bundle *)(intptr_t)handle, certificate, path, sequential, demand, &verdict),
      (sk_bytes){0});
  return verdict;
}

METHOD(void, parse, jbyteArray certificate) {
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt parsed = {0};
  SK_LOCAL_BUFFER(der);
  sk_error error = copy_in(env, certificate, &der);
  result(env, error != SK_OK ? error : sk_certificate_parse(&parsed, sk_buffer_from(&der, 0)),
         (sk_bytes){0});
}
