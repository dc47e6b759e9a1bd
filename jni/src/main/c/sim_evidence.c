/* Simulation has no quoting enclave. Its evidence is a bare report body, labelled as such. */
#include <sgx_report.h>
#include <string.h>

#include "host.h"

const char *sk_host_report_target(uint8_t *target, size_t *size) {
  *size = sizeof(sgx_target_info_t);
  memset(target, 0, *size);
  return NULL;
}

const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size) {
  static const uint8_t LABEL[] = {'S', 'K', 'S', 'I', 'M', 'R', 'E', 'P'};
  if (report_size != sizeof(sgx_report_t)) {
    return "the enclave's report has the wrong size";
  }
  memcpy(evidence, LABEL, sizeof LABEL);
  memcpy(evidence + sizeof LABEL, report, sizeof(sgx_report_body_t));
  *size = sizeof LABEL + sizeof(sgx_report_body_t);
  return NULL;
}
