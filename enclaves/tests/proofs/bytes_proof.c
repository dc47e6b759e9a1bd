/*
 * For CBMC: each function of bytes.c, from any valid state and with any arguments, touches only
 * memory that it owns and leaves a valid state. By induction, so does any sequence of them.
 */
#include <assert.h>
#include <stdlib.h>

#include "base/bytes.h"

/* Undefined, so CBMC tries every value. */
size_t nondet_size(void);
uint32_t nondet_u32(void);
void __CPROVER_assume(bool condition); /* NOLINT(bugprone-reserved-identifier, cert-dcl*) */

static const size_t OBJECT_MAX = (size_t)1 << 31;

static sk_bytes any_bytes(void) {
  size_t size = nondet_size();
  __CPROVER_assume(size <= OBJECT_MAX);
  /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): an empty object is a case */
  sk_bytes bytes = {size == 0 && nondet_u32() ? NULL : malloc(size), size};
  __CPROVER_assume(bytes.data || size == 0);
  return bytes;
}

static bool is_within(sk_bytes part, sk_bytes whole) {
  return part.size == 0 || (part.size <= whole.size && part.data >= whole.data &&
                            (size_t)(part.data - whole.data) <= whole.size - part.size);
}

void reader(void) {
  sk_bytes whole = any_bytes();
  sk_bytes rest = whole;
  sk_bytes taken = {0};
  uint32_t word;
  uint64_t number;
  uint32_t which = nondet_u32();
  sk_error error = which == 0   ? sk_take(&rest, nondet_size(), &taken)
                   : which == 1 ? sk_take_u32(&rest, &word)
                   : which == 2 ? sk_take_u64(&rest, &number)
                   : which == 3 ? sk_take_sized(&rest, &taken)
                                : sk_take_field(&rest, &word, &taken);
  assert(error == SK_OK || error == SK_E_MALFORMED);
  assert(is_within(rest, whole) && is_within(taken, whole) && rest.size + taken.size <= whole.size);
}

void searcher(void) {
  sk_bytes whole = any_bytes();
  sk_bytes other = any_bytes();
  sk_bytes rest = whole;
  sk_bytes taken = {0};
  assert(!sk_equal(whole, other) || whole.size == other.size);
  if (nondet_u32()) {
    sk_skip(&rest, other);
  } else {
    sk_take_until(&rest, (uint8_t)(nondet_u32() & 0xff), &taken);
  }
  assert(is_within(rest, whole) && is_within(taken, whole));
}

static bool is_valid(const sk_buffer *buffer) {
  return buffer->size <= buffer->capacity && buffer->capacity <= 1 << 30 &&
         !buffer->data == !buffer->capacity;
}

void writer(void) {
  sk_buffer buffer = {NULL, nondet_size(), nondet_size()};
  __CPROVER_assume(buffer.capacity <= OBJECT_MAX);
  buffer.data = buffer.capacity > 0 ? malloc(buffer.capacity) : NULL;
  __CPROVER_assume(is_valid(&buffer));
  size_t size = nondet_size();
  uint8_t *added;
  sk_error error = SK_OK;
  switch (nondet_u32()) {
    case 0:
      error = sk_buffer_extend(&buffer, size, &added);
      assert(error != SK_OK || is_within((sk_bytes){added, size}, sk_buffer_from(&buffer, 0)));
      break;
    case 1:
      error = sk_buffer_append(&buffer, any_bytes());
      break;
    case 2:
      error = sk_buffer_append_u32(&buffer, nondet_u32());
      break;
    case 3:
      error = sk_buffer_append_sized(&buffer, any_bytes());
      break;
    case 4:
      sk_buffer_truncate(&buffer, size);
      break;
    case 5:
      sk_buffer_consume(&buffer, size);
      break;
    case 6:
      error = sk_buffer_append_field(&buffer, nondet_u32(), any_bytes());
      break;
    default:
      sk_buffer_free(&buffer);
  }
  assert((error == SK_OK || error == SK_E_MEMORY) && is_valid(&buffer));
  assert(is_within(sk_buffer_from(&buffer, nondet_size()), (sk_bytes){buffer.data, buffer.size}));
  if (buffer.data) {
    buffer.data[buffer.capacity - 1] = 0; /* the capacity is really there */
  }
}
