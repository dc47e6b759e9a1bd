/* What scripts/probes/checks.py puts around each check. One build holds every mutant. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  bool reached;
  bool decided; /* reached with a value that its mutant would change */
  bool chosen;
} sk_probe_site;

/* Returns `value`, or `forced` if the environment's FORCED_PROBE names this site. Without that
 * variable it says when the site is first reached, and when its mutant would first matter. */
static inline long sk_probe(sk_probe_site *site, long forced, long value) {
  if (!site->reached || (value != forced && !site->decided)) {
    const char *chosen = getenv("FORCED_PROBE");
    site->reached = true;
    site->decided = value != forced;
    site->chosen = chosen && strcmp(chosen, site->name) == 0;
    if (!chosen) {
      (void)fprintf(stderr, "PROBE %s %s\n", site->decided ? "decided" : "reached", site->name);
    }
  }
  return site->chosen ? forced : value;
}
