/*
 * Gives each VIRTUAL enclave what an SGX enclave has: a heap with a bound, which ends with the
 * enclave. The linker sends malloc, calloc and free here.
 */
#pragma once

/* Wipes and frees whatever is still allocated. */
void sk_virtual_heap_release(void);
