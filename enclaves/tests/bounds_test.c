/* The limits of the reader, the writer and the arena. */
#include "arena.h"
#include "check.h"

TEST(nothing_past_the_end_of_a_run_of_bytes_is_taken_or_compared) {
  sk_bytes two = {text("abc").data, 2};
  sk_bytes taken;
  CHECK(!sk_starts_with(two, text("abc")));
  CHECK(sk_take(&two, 3, &taken) == SK_E_MALFORMED);
}

TEST(no_buffer_or_allocation_passes_a_gibibyte) {
  SK_CLEANUP(sk_arena_free) sk_arena arena = {0};
  uint8_t *added;
  void *memory;
  CHECK(sk_buffer_extend(test_buffer(), (1 << 30) + 1, &added) == SK_E_MEMORY);
  CHECK(sk_arena_allocate(&arena, SIZE_MAX, &memory) == SK_E_MEMORY);
}
