/* The report of a VIRTUAL enclave is its evidence. */
#include <string.h>

#include "host.h"

const char *sk_host_report_target(uint8_t *target, size_t *size) {
  (void)target;
  *size = 0;
  return NULL;
}

const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size) {
  memcpy(evidence, report, report_size);
  *size = report_size;
  return NULL;
}
