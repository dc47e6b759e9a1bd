/* The native methods of org.securekeeper.jni.Bridge. */
#include <cpuid.h>
#include <ippcpdefs.h>
#include <jni.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "host.h"
#include "machine_key.h"
#include "securekeeper_u.h"

#define METHOD(type, name, ...)                                                              \
  JNIEXPORT type JNICALL Java_org_securekeeper_jni_Bridge_##name(JNIEnv *env, jclass bridge, \
                                                                 ##__VA_ARGS__)
#define MACHINE_KEY(address) ((const sk_machine_key *)(uintptr_t)(address))

static bool throw_if(JNIEnv *env, const char *error) {
  jclass type = error ? (*env)->FindClass(env, "org/securekeeper/jni/EnclaveException") : NULL;
  if (type) {
    (*env)->ThrowNew(env, type, error);
  }
  return error != NULL;
}

static jbyteArray byte_array(JNIEnv *env, const uint8_t *bytes, size_t size) {
  jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
  if (array) {
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, (const jbyte *)bytes);
  }
  return array;
}

static uint64_t optional_cpu_features(void) {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  __get_cpuid_count(7, 0, &a, &b, &c, &d);
  return (c & bit_VAES ? ippCPUID_AVX2VAES : 0) | (c & bit_VPCLMULQDQ ? ippCPUID_AVX2VCLMUL : 0) |
         (b & bit_ADX ? ippCPUID_ADCOX : 0) | (b & bit_SHA ? ippCPUID_SHA : 0);
}

static const char *create(const char *path, const sk_virtual_identity *identity, uint64_t *id) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("aes") || !__builtin_cpu_supports("pclmul")) {
    return "the CPU lacks AES-NI, CLMUL, AVX2 or BMI2";
  }
  int result = 0;
  const char *error = sk_host_create(path, identity, id);
  if (!error && (ecall_start(*id, &result, optional_cpu_features()) != 0 || result != 0)) {
    sk_host_destroy(*id);
    return "the enclave did not start";
  }
  return error;
}

METHOD(jstring, platform) { return (*env)->NewStringUTF(env, SK_PLATFORM); }

/* Fills `bytes` from the start of `array`, and returns false if that has thrown. */
static bool copy_in(JNIEnv *env, jbyteArray array, uint8_t *bytes, size_t size) {
  (*env)->GetByteArrayRegion(env, array, 0, (jsize)size, (jbyte *)bytes);
  return !(*env)->ExceptionCheck(env);
}

static bool file_name(JNIEnv *env, jbyteArray path, char name[PATH_MAX]) {
  size_t size = (size_t)(*env)->GetArrayLength(env, path);
  if (throw_if(env, size >= PATH_MAX ? "its path is too long" : NULL)) {
    return false;
  }
  name[size] = 0;
  return copy_in(env, path, (uint8_t *)name, size);
}

/* Wipes `identity`. */
static jlong create_from(JNIEnv *env, jstring path, sk_virtual_identity *identity) {
  uint64_t id = 0;
  const char *file = (*env)->GetStringUTFChars(env, path, NULL);
  if (file) {
    const char *error = create(file, identity, &id);
    (*env)->ReleaseStringUTFChars(env, path, file);
    throw_if(env, error);
  }
  explicit_bzero(identity, sizeof *identity);
  return (jlong)id;
}

METHOD(jlong, create, jstring path, jbyteArray given) {
  sk_virtual_identity identity;
  return copy_in(env, given, (uint8_t *)&identity, sizeof identity)
             ? create_from(env, path, &identity)
             : 0;
}

METHOD(jlong, createOnMachine, jstring path, jbyteArray measurement, jlong key) {
  sk_virtual_identity identity;
  if (!copy_in(env, measurement, identity.measurement, sizeof identity.measurement)) {
    return 0;
  }
  memcpy(identity.machine_key, MACHINE_KEY(key)->bytes, sizeof identity.machine_key);
  return create_from(env, path, &identity);
}

METHOD(jlong, openMachineKey, jbyteArray path) {
  char file[PATH_MAX];
  sk_machine_key *key = NULL;
  if (!path || file_name(env, path, file)) {
    throw_if(env, sk_machine_key_open(path ? file : NULL, &key));
  }
  return (jlong)(uintptr_t)key;
}

METHOD(void, writeMachineKey, jlong key, jbyteArray path) {
  char file[PATH_MAX];
  if (file_name(env, path, file)) {
    throw_if(env, sk_machine_key_write(MACHINE_KEY(key), file));
  }
}

METHOD(jbyteArray, agree, jlong key, jbyteArray point) {
  uint8_t given[SK_X25519_SIZE];
  uint8_t product[SK_X25519_SIZE];
  if (!copy_in(env, point, given, sizeof given)) {
    return NULL;
  }
  sk_machine_key_agree(MACHINE_KEY(key), given, product);
  return byte_array(env, product, sizeof product);
}

METHOD(jbyteArray, revealMachineKey, jlong key) {
  return byte_array(env, MACHINE_KEY(key)->bytes, SK_MACHINE_KEY_SIZE);
}

METHOD(void, destroy, jlong id) { sk_host_destroy((uint64_t)id); }

METHOD(jlong, address, jobject buffer) {
  return (jlong)(uintptr_t)(*env)->GetDirectBufferAddress(env, buffer);
}

METHOD(jlong, exchange, jlong id, jlong input, jint input_size, jlong output, jint capacity) {
  size_t ready = 0;
  int result = 0;
  if (ecall_exchange((uint64_t)id, &result, (const uint8_t *)(uintptr_t)input, (size_t)input_size,
                     (uint8_t *)(uintptr_t)output, (size_t)capacity, &ready) != 0) {
    throw_if(env, "the enclave was lost");
  } else if (result != 0) {
    throw_if(env, "the enclave refused the call");
  }
  return (jlong)ready;
}

METHOD(jbyteArray, reportTarget) {
  uint8_t target[SK_HOST_EVIDENCE_MAX];
  size_t size = 0;
  return throw_if(env, sk_host_report_target(target, &size)) ? NULL : byte_array(env, target, size);
}

METHOD(jbyteArray, evidence, jbyteArray report) {
  uint8_t report_bytes[1024];
  uint8_t evidence[SK_HOST_EVIDENCE_MAX];
  size_t size = 0;
  jsize report_size = (*env)->GetArrayLength(env, report);
  if (throw_if(env, report_size > (jsize)sizeof report_bytes ? "the report is too long" : NULL)) {
    return NULL;
  }
  (*env)->GetByteArrayRegion(env, report, 0, report_size, (jbyte *)report_bytes);
  const char *error = sk_host_evidence(report_bytes, (size_t)report_size, evidence, &size);
  return throw_if(env, error) ? NULL : byte_array(env, evidence, size);
}
