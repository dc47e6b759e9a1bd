/* DCAP quotes. Intel's quoting library is loaded when first needed, since it is no part of the SDK
 * and a replica that has its keys runs without it. */
#include <dlfcn.h>
#include <sgx_report.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

#define NO_LIBRARY "cannot load libsgx_dcap_ql.so.1: install Intel's package libsgx-dcap-ql"

const char sk_host_platform[] = "HW";

static void *quoting_function(const char *name) {
  void *library = dlopen("libsgx_dcap_ql.so.1", RTLD_NOW); /* stays loaded */
  return library ? dlsym(library, name) : NULL;
}

static const char *failure(const char *function, uint32_t status) {
  static _Thread_local char message[128];
  (void)snprintf(message, sizeof message,
                 "%s failed with status 0x%04x: check /etc/sgx_default_qcnl.conf", function,
                 status);
  return status == 0 ? NULL : message;
}

const char *sk_host_report_target(uint8_t *target, size_t *size) {
  uint32_t (*get_target)(sgx_target_info_t *) = quoting_function("sgx_qe_get_target_info");
  sgx_target_info_t info = {0};
  const char *error =
      get_target ? failure("sgx_qe_get_target_info", get_target(&info)) : NO_LIBRARY;
  memcpy(target, &info, sizeof info);
  *size = sizeof info;
  return error;
}

const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size) {
  uint32_t (*get_size)(uint32_t *) = quoting_function("sgx_qe_get_quote_size");
  uint32_t (*get_quote)(const sgx_report_t *, uint32_t, uint8_t *) =
      quoting_function("sgx_qe_get_quote");
  sgx_report_t aligned;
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
  memcpy(&aligned, report, sizeof aligned);
  *size = quote_size;
  return failure("sgx_qe_get_quote", get_quote(&aligned, quote_size, evidence));
}
