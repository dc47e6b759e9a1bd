/* What scripts/probes.py puts around each check. REMOVED_CHECK names the one to take out. */
#pragma once

#include <stdlib.h>
#include <string.h>

static inline int sk_is_removed(const char *check) {
  const char *removed = getenv("REMOVED_CHECK");
  return removed && strcmp(removed, check) == 0;
}
