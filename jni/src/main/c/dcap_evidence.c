/* DCAP quotes. Intel's quoting library is loaded when first needed, since it is no part of the SDK
 * and a replica that has its keys runs without it. Its functions may block for minutes. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

#define NO_LIBRARY "cannot load libsgx_dcap_ql.so.1: install Intel's package libsgx-dcap-ql"
#define PROVIDER_FILE "/etc/sgx_default_qcnl.conf"
#define NO_PROVIDER                                                                   \
  "the quote provider gave no certificate for this machine: install Intel's package " \
  "libsgx-dcap-default-qpl, and check " PROVIDER_FILE

/* Sizes and places in sgx_target_info_t, sgx_report_t and a quote of version 3. */
enum {
  TARGET_SIZE = 512,
  REPORT_SIZE = 432,
  QUOTE_AUTH_DATA_AT = 1012,
  PCK_CERTIFICATE_CHAIN = 5,
};

/* The values of quote3_error_t for which an operator has a remedy. */
static const char *remedy(uint32_t status) {
  switch (status) {
    case 0xe003:
    case 0xe012:
      return "there is no memory for Intel's quoting enclave";
    case 0xe00d:
    case 0xe016:
    case 0xe052:
      return "Intel's quoting enclaves do not load: install the packages libsgx-ae-qe3, "
             "libsgx-ae-id-enclave and libsgx-ae-pce";
    case 0xe00e:
    case 0xe011:
      return NO_PROVIDER;
    case 0xe014:
      return "the quoting enclave was lost, as it is when a machine sleeps: try again";
    case 0xe019:
    case 0xe041:
      return "the quote provider cannot reach its service: check pccs_url in " PROVIDER_FILE;
    case 0xe035:
      return "no permission to use /dev/sgx_provision: add this user to the group sgx_prv, or "
             "run AESM and set SGX_AESM_ADDR=1";
    case 0xe03f:
      return "there is no SGX device: enable SGX in the firmware, and use Linux 6.0 or later";
    case 0xe040:
    case 0xe042:
    case 0xe043:
      return "AESM does not answer: start the service aesmd, or unset SGX_AESM_ADDR";
    case 0xe047:
    case 0xe049:
      return "the certificate service does not know this machine: register the machine with "
             "Intel, and with the PCCS";
    case 0xe065:
      return "the quote provider does not trust its service's TLS certificate: "
             "check " PROVIDER_FILE;
    case 0xe067:
      return PROVIDER_FILE " is not valid JSON";
    default:
      return "Intel's header sgx_ql_lib_common.h names that status";
  }
}

static void *quoting_function(const char *name) {
  void *library = dlopen("libsgx_dcap_ql.so.1", RTLD_NOW); /* stays loaded */
  return library ? dlsym(library, name) : NULL;
}

static const char *failure(const char *function, uint32_t status) {
  static _Thread_local char message[256];
  if (status == 0) {
    return NULL;
  }
  (void)snprintf(message, sizeof message, "%s failed with status 0x%04x: %s", function, status,
                 remedy(status));
  return message;
}

const char *sk_host_report_target(uint8_t *target, size_t *size) {
  uint32_t (*get_target)(void *) = quoting_function("sgx_qe_get_target_info");
  _Alignas(uint64_t) uint8_t info[TARGET_SIZE] = {0};
  const char *error = get_target ? failure("sgx_qe_get_target_info", get_target(info)) : NO_LIBRARY;
  memcpy(target, info, sizeof info);
  *size = sizeof info;
  return error;
}

static size_t u16_at(const uint8_t *quote, size_t size, size_t at) {
  return at + 2 <= size ? quote[at] | (size_t)quote[at + 1] << 8 : 0;
}

/* Without a quote provider the library reports success, and puts the machine's encrypted id where
 * its certificates would be. No owner could verify such a quote. */
static const char *require_certificates(const uint8_t *quote, size_t size) {
  size_t kind_at = QUOTE_AUTH_DATA_AT + 2 + u16_at(quote, size, QUOTE_AUTH_DATA_AT);
  return u16_at(quote, size, kind_at) == PCK_CERTIFICATE_CHAIN ? NULL : NO_PROVIDER;
}

const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size) {
  uint32_t (*get_size)(uint32_t *) = quoting_function("sgx_qe_get_quote_size");
  uint32_t (*get_quote)(const void *, uint32_t, uint8_t *) = quoting_function("sgx_qe_get_quote");
  _Alignas(uint64_t) uint8_t aligned[REPORT_SIZE];
  uint32_t quote_size = 0;
  if (!get_size || !get_quote) {
    return NO_LIBRARY;
  }
  const char *error = failure("sgx_qe_get_quote_size", get_size(&quote_size));
  if (error) {
    return error;
  }
  if (report_size != sizeof aligned || quote_size > SK_HOST_EVIDENCE_MAX) {
    return "the report or the quote has an unexpected size";
  }
  memcpy(aligned, report, sizeof aligned);
  *size = quote_size;
  error = failure("sgx_qe_get_quote", get_quote(aligned, quote_size, evidence));
  return error ? error : require_certificates(evidence, quote_size);
}
