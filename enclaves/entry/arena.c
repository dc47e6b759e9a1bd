#include "arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Most messages fit the first chunk, which is small enough for an allocator's fast path. */
enum { ALIGNMENT = 8, FIRST_CHUNK_SIZE = 960, CHUNK_SIZE = 4096, ALLOCATION_MAX = 1 << 30 };

typedef struct sk_arena_chunk {
  struct sk_arena_chunk *older;
  size_t used;
  size_t capacity;
  alignas(ALIGNMENT) uint8_t memory[];
} chunk;

sk_error sk_arena_allocate(sk_arena *arena, size_t size, void **memory) {
  SK_ENSURE(size <= ALLOCATION_MAX, SK_E_MEMORY);
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  chunk *newest = arena->newest;
  if (!newest || size > newest->capacity - newest->used) {
    size_t usual = newest ? CHUNK_SIZE : FIRST_CHUNK_SIZE;
    size_t capacity = size > usual ? size : usual;
    newest = malloc(sizeof *newest + capacity);
    SK_ENSURE(newest, SK_E_MEMORY);
    *newest = (chunk){arena->newest, 0, capacity};
    arena->newest = newest;
  }
  *memory = memset(newest->memory + newest->used, 0, size);
  newest->used += size;
  return SK_OK;
}

void sk_arena_free(sk_arena *arena) {
  while (arena->newest) {
    chunk *freed = arena->newest;
    arena->newest = freed->older;
    sk_wipe(freed->memory, freed->used);
    free(freed);
  }
}
