/*
 * On hardware the heap grows on demand (SGX2). The simulator cannot do that: it writes every page
 * of a heap when the enclave is made. So under simulation, and only there, the SDK's allocator
 * takes its pages from a mapping of the same size that the kernel fills on demand.
 */
#include <stddef.h>
#include <stdint.h>

enum { MMAP = 9, MUNMAP = 11, MADVISE = 28 };
enum { READ_WRITE = 3, PRIVATE_ANONYMOUS_NORESERVE = 0x4022, DONT_NEED = 4, PAGE = 4096 };

static struct {
  intptr_t base;
  intptr_t used;
} heap;

__attribute__((noinline)) static intptr_t sim_system_call(intptr_t number, intptr_t address,
                                                          intptr_t size, intptr_t option) {
  register intptr_t flags __asm__("r10") = PRIVATE_ANONYMOUS_NORESERVE;
  register intptr_t file __asm__("r8") = -1;
  register intptr_t offset __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(address), "S"(size), "d"(option), "r"(flags), "r"(file), "r"(offset)
                   : "rcx", "r11", "memory");
  return number;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*): the linker's --wrap sets these names */
void *__real_get_heap_base(void);
int __real_sgx_is_within_enclave(const void *address, size_t size);

/* The simulated instructions check their operands with this. */
int __wrap_sgx_is_within_enclave(const void *address, size_t size) {
  size_t offset = (uintptr_t)address - (uintptr_t)heap.base;
  return (heap.base > 0 && offset <= SK_HEAP_MAX && size <= SK_HEAP_MAX - offset) ||
         __real_sgx_is_within_enclave(address, size);
}

/* The allocator checks that each block lies between this and the break. */
void *__wrap_get_heap_base(void) {
  return heap.base > 0 ? (void *)heap.base : __real_get_heap_base();
}

void *__wrap_sbrk(intptr_t change) {
  if (heap.base <= 0) {
    heap.base = sim_system_call(MMAP, 0, SK_HEAP_MAX, READ_WRITE);
  }
  if (heap.base < 0 || change > SK_HEAP_MAX - heap.used || change < -heap.used) {
    return (void *)-1;
  }
  intptr_t old_end = heap.base + heap.used;
  heap.used += change;
  if (change < 0) {
    sim_system_call(MADVISE, (old_end + change + PAGE - 1) / PAGE * PAGE, -change, DONT_NEED);
  }
  return (void *)old_end;
}

/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*) */

__attribute__((destructor)) static void release(void) {
  if (heap.base > 0) {
    sim_system_call(MUNMAP, heap.base, SK_HEAP_MAX, 0);
  }
}
