/* The entry enclave, through its ecalls. */
#pragma once

#include "boundary/enclave.h"
#include "check.h"
#include "securekeeper_t.h"

/* The enclave's root, just started and with no keys. A test must leave no connection open. */
sk_enclave *started_enclave(void);

/* Sends one frame, and returns the one that answers it. */
sk_frame ask(sk_frame_type type, sk_bytes body);
