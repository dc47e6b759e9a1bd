/* An enclave's one root, and what each kind of enclave adds to it. */
#pragma once

#include "frame.h"
#include "provisioning/bundle.h"
#include "provisioning/provision.h"

typedef struct {
  bool busy; /* one ecall at a time, so nothing else here needs a lock */
  bool started;
  sk_challenge challenge;
  sk_bundle *bundle;
  struct sk_role_state *state;
  sk_buffer out;   /* frames for the host */
  size_t out_sent; /* how much of `out` the host has */
} sk_enclave;

typedef enum {
  SK_KIND_ENTRY = 1,   /* ends TLS, and translates requests and replies */
  SK_KIND_COUNTER = 2, /* numbers sequential nodes */
} sk_kind;

/* The kind of this enclave, as its claims state it. */
extern const uint8_t sk_role;

/* Prepares for `bundle`, which replaces enclave->bundle if this succeeds. */
SK_RESULT sk_role_adopt(sk_enclave *enclave, const sk_bundle *bundle);

/* Acts on a frame of the role's own, once there is a bundle. An error becomes a FAILED frame. */
SK_RESULT sk_role_handle(sk_enclave *enclave, sk_frame frame);
