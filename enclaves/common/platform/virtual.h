/* How the host's loader and an enclave of the VIRTUAL platform meet. */
#pragma once

#include <stdint.h>

typedef struct {
  uint8_t measurement[32]; /* SHA-256 of the enclave's file */
  uint8_t machine_key[32]; /* stands in for the secret in the CPU */
} sk_virtual_identity;

struct sk_virtual_ecalls; /* generated from the EDL */

/* The ELF entry address of the enclave is that of this table. */
typedef struct {
  void (*boot)(const sk_virtual_identity *identity);
  void (*halt)(void);
  const struct sk_virtual_ecalls *ecalls;
} sk_virtual_entry;

/* Within the enclave, as it halts: wipes and frees whatever is still allocated. */
void sk_virtual_heap_release(void);
