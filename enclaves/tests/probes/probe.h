/* What scripts/probes/checks.py puts around each check. One build holds every mutant. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  bool met; /* with a value that its mutant would change */
  bool chosen;
} sk_probe_site;

/* Returns `value`, or `forced` if the environment's FORCED_PROBE names this site. Without that
 * variable it says, once, that the mutant would have made a difference. */
static inline long sk_probe(sk_probe_site *site, long forced, long value) {
  if (value != forced && !site->met) {
    const char *chosen = getenv("FORCED_PROBE");
    site->met = true;
    site->chosen = chosen && strcmp(chosen, site->name) == 0;
    if (!chosen) {
      (void)fprintf(stderr, "DECIDED %s\n", site->name);
    }
  }
  return site->chosen ? forced : value;
}
