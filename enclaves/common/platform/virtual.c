/* The VIRTUAL platform: no isolation. The host's root can read all of this. */
#include "platform/virtual.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "platform.h"

extern const struct sk_virtual_ecalls sk_virtual_ecalls;

static sk_virtual_identity identity;

/* Random bytes not yet handed out. One system call serves ten nonces. */
static struct {
  uint8_t bytes[240];
  size_t left;
} pool;

static void boot(const sk_virtual_identity *given) { identity = *given; }

static void halt(void) {
  sk_wipe(&identity, sizeof identity);
  sk_virtual_heap_release();
}

const sk_virtual_entry sk_virtual_enter = {boot, halt, &sk_virtual_ecalls};

void sk_platform_random(uint8_t *out, size_t size) {
  for (size_t i = 0; i < size; i++) {
    while (pool.left == 0) {
      ssize_t got = getrandom(pool.bytes, sizeof pool.bytes, 0);
      if (got < 0 && errno != EINTR) {
        abort();
      }
      pool.left = got > 0 ? (size_t)got : 0;
    }
    out[i] = pool.bytes[--pool.left];
    pool.bytes[pool.left] = 0;
  }
}

sk_error sk_platform_seal_recipe(uint8_t recipe[SK_SEAL_RECIPE_SIZE]) {
  sk_platform_random(recipe, SK_SEAL_RECIPE_SIZE);
  return SK_OK;
}

sk_error sk_platform_seal_secret(const uint8_t recipe[SK_SEAL_RECIPE_SIZE], sk_buffer *secret) {
  SK_TRY(sk_buffer_append(secret, SK_ARRAY(identity.machine_key)));
  SK_TRY(sk_buffer_append(secret, SK_ARRAY(identity.measurement)));
  return sk_buffer_append(secret, (sk_bytes){recipe, SK_SEAL_RECIPE_SIZE});
}

sk_error sk_platform_report(sk_bytes target, const uint8_t data[SK_REPORT_DATA_SIZE],
                            sk_buffer *report) {
  SK_TRY(sk_buffer_append(report, SK_LITERAL("SKVIRTUL")));
  SK_TRY(sk_buffer_append(report, SK_ARRAY(identity.measurement)));
  return sk_buffer_append(report, (sk_bytes){data, SK_REPORT_DATA_SIZE});
}
