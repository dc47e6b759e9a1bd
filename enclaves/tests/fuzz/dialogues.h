/* Requests and their replies, one of each shape, to seed the fuzzers with. */
#pragma once

#include "check.h"

typedef struct {
  sk_bytes request;
  sk_bytes reply;
} dialogue;

/* Valid until the input ends. Past the last one, `request` is empty. */
dialogue dialogue_at(size_t index);
