/* Stands in front of the generated header, and fails a crossing that hardware would make slow. */
#pragma once

#include_next "securekeeper_u.h"

#define ecall_exchange(id, result, input, input_size, output, capacity, ready) \
  ((((uintptr_t)(input) | (uintptr_t)(output) | (capacity)) % 8 != 0)          \
       ? 1                                                                     \
       : (int)ecall_exchange(id, result, input, input_size, output, capacity, ready))
