/*
 * The entry enclave's ecalls in an ordinary program. TLS is left out, since no fuzzer gets through
 * a handshake: a TLS frame carries plaintext.
 */
#pragma once

#include "boundary/frame.h"
#include "check.h"

/* A started enclave with no keys and no connections. */
void rig_reset(void);

/* The golden bundle under another serial, as this enclave would have sealed it. From serial 128 on,
 * its deployment is verified. */
void rig_sealed_bundle(uint8_t serial, sk_buffer *sealed);

/* What an OPEN frame carries: no time, jute.maxbuffer of 4096, SHA-1. */
#define RIG_SETTINGS SK_LITERAL("\0\0\0\0\0\0\0\0\0\0\x10\0\0\0\0\5SHA1\0")
/* The same with an empty greeting. */
#define RIG_VERIFIED_SETTINGS SK_LITERAL("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0\0\0\0\5SHA1\0")
#define RIG_CONNECT_REQUEST \
  SK_LITERAL("\0\0\0\x1c\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0")
#define RIG_CONNECT_REPLY SK_LITERAL("\0\0\0\x14\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0")
