/*
 * Gives each VIRTUAL enclave what an SGX enclave has: a heap with a bound, which ends with the
 * enclave. The linker sends malloc, calloc and free here.
 */
#include <stdalign.h>
#include <string.h>

#include "base/bytes.h"
#include "platform/virtual.h"

typedef struct block {
  struct block *next;
  struct block **link; /* the pointer that leads here */
  size_t size;
  alignas(16) uint8_t memory[];
} block;

static struct {
  block *first;
  size_t used;
} heap;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*): the linker's --wrap sets these names */
void *__real_malloc(size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) {
  block *added = size <= SK_HEAP_MAX - heap.used ? __real_malloc(sizeof(block) + size) : NULL;
  if (!added) {
    return NULL;
  }
  *added = (block){heap.first, &heap.first, size};
  if (heap.first) {
    heap.first->link = &added->next;
  }
  heap.first = added;
  heap.used += size;
  return added->memory;
}

void *__wrap_calloc(size_t count, size_t size) {
  size_t total;
  void *memory = __builtin_mul_overflow(count, size, &total) ? NULL : __wrap_malloc(total);
  return memory ? memset(memory, 0, total) : NULL;
}

void __wrap_free(void *memory) {
  if (!memory) {
    return;
  }
  block *freed = (block *)((uint8_t *)memory - offsetof(block, memory));
  *freed->link = freed->next;
  if (freed->next) {
    freed->next->link = freed->link;
  }
  heap.used -= freed->size;
  __real_free(freed);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*) */

void sk_virtual_heap_release(void) {
  while (heap.first) {
    sk_wipe(heap.first->memory, heap.first->size);
    __wrap_free(heap.first->memory);
  }
}
