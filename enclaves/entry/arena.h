/* Memory that lives as long as one message, and is then wiped as a whole. */
#pragma once

#include "base/bytes.h"

typedef struct {
  struct sk_arena_chunk *newest;
} sk_arena;

/* Zeroed and aligned for any record. */
SK_RESULT sk_arena_allocate(sk_arena *arena, size_t size, void **memory);
void sk_arena_free(sk_arena *arena);
