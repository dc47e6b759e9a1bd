/* The golden delivery, opened, and ways to alter a bundle's fields. */
#pragma once

#include "check.h"
#include "golden_bundle.h"
#include "provisioning/provision.h"

/* The challenge that the golden delivery answers. The caller clears it. */
sk_challenge golden_challenge(void);

/* The fields that an enclave makes of the golden delivery. */
sk_bytes golden_fields(void);

/* A copy of `fields` that has none with `tag`. */
sk_bytes without_field(sk_bytes fields, sk_field tag);

/* A copy of `fields` with one more at its end. */
sk_bytes with_field(sk_bytes fields, uint32_t tag, sk_bytes value);

/* Declares `bundle`, made of `fields`. */
#define BUNDLE(fields)                                 \
  SK_CLEANUP(sk_bundle_free) sk_bundle *bundle = NULL; \
  CHECK_OK(sk_bundle_new(fields, &bundle))
