/* The native methods of org.securekeeper.jni.Bridge. */
#include <cpuid.h>
#include <ippcpdefs.h>
#include <jni.h>
#include <stdbool.h>

#include "host.h"
#include "securekeeper_u.h"

#define METHOD(type, name, ...)                                                              \
  JNIEXPORT type JNICALL Java_org_securekeeper_jni_Bridge_##name(JNIEnv *env, jclass bridge, \
                                                                 ##__VA_ARGS__)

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
         (b & bit_ADX ? ippCPUID_ADCOX : 0);
}

static const char *create(const char *path, const uint8_t identity[64], uint64_t *id) {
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

METHOD(jstring, platform) { return (*env)->NewStringUTF(env, sk_host_platform); }

METHOD(jlong, create, jstring path, jbyteArray identity) {
  uint8_t identity_bytes[64];
  uint64_t id = 0;
  (*env)->GetByteArrayRegion(env, identity, 0, sizeof identity_bytes, (jbyte *)identity_bytes);
  const char *file =
      (*env)->ExceptionCheck(env) ? NULL : (*env)->GetStringUTFChars(env, path, NULL);
  if (file) {
    const char *error = create(file, identity_bytes, &id);
    (*env)->ReleaseStringUTFChars(env, path, file);
    throw_if(env, error);
  }
  return (jlong)id;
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
