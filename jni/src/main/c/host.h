/*
 * The host's side of a platform. A function that can fail returns NULL, or a message that is valid
 * until the calling thread's next call.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "platform/virtual.h"

/* Only VIRTUAL reads `identity`. */
const char *sk_host_create(const char *path, const sk_virtual_identity *identity, uint64_t *id);
void sk_host_destroy(uint64_t id);

enum { SK_HOST_EVIDENCE_MAX = 16384 };

/* Each writes at most SK_HOST_EVIDENCE_MAX bytes: whom an enclave should address its report to,
 * and the evidence that a report becomes. */
const char *sk_host_report_target(uint8_t *target, size_t *size);
const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size);
