/* The platform of the unit tests, and their shared values. */
#include <stdlib.h>

#include "check.h"
#include "platform/platform.h"
#include "provisioning/seal.h"

typedef struct owned {
  struct owned *next;
  sk_buffer buffer;
} owned;

static owned *buffers;
static sk_bundle *bundle;
static uint64_t seed;
static uint8_t first_random;

void fixture_begin(void) { seed = 1; }

void fixture_end(void) {
  first_random = 0;
  sk_bundle_free(&bundle);
  while (buffers) {
    owned *freed = buffers;
    buffers = freed->next;
    sk_buffer_free(&freed->buffer);
    free(freed);
  }
}

uint32_t test_random(uint32_t bound) {
  seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)(seed >> 33) % bound;
}

void test_count_from(uint8_t first) { first_random = first; }

sk_buffer *test_buffer(void) {
  owned *made = calloc(1, sizeof *made);
  if (!made) {
    abort();
  }
  made->next = buffers;
  buffers = made;
  return &made->buffer;
}

sk_bytes text(const char *string) { return (sk_bytes){(const uint8_t *)string, strlen(string)}; }

sk_bytes hex(const char *digits) {
  sk_buffer *bytes = test_buffer();
  CHECK_OK(sk_buffer_append(bytes, text("")));
  for (; *digits; digits += 2) {
    const uint8_t byte[] = {(uint8_t)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16)};
    CHECK_OK(sk_buffer_append(bytes, SK_ARRAY(byte)));
  }
  return sk_buffer_from(bytes, 0);
}

sk_bytes joined(sk_bytes first, sk_bytes second) {
  sk_buffer *both = test_buffer();
  CHECK_OK(sk_buffer_append(both, first));
  CHECK_OK(sk_buffer_append(both, second));
  return sk_buffer_from(both, 0);
}

bool holds(const sk_buffer *buffer, sk_bytes expected) {
  return sk_equal(sk_buffer_from(buffer, 0), expected);
}

bool contains(sk_bytes bytes, sk_bytes part) {
  for (sk_bytes skipped; !sk_starts_with(bytes, part);) {
    if (sk_take(&bytes, 1, &skipped) != SK_OK) {
      return false;
    }
  }
  return true;
}

sk_bundle *test_bundle(void) {
  if (!bundle) {
    sk_buffer *fields = test_buffer();
    CHECK_OK(sk_unseal(hex(GOLDEN_SEALED_BUNDLE), fields));
    CHECK_OK(sk_bundle_new(sk_buffer_from(fields, 0), &bundle));
  }
  return bundle;
}

void sk_platform_random(uint8_t *out, size_t size) {
  for (size_t i = 0; i < size; i++) {
    out[i] = (uint8_t)(first_random + i);
  }
}

sk_error sk_platform_seal_recipe(uint8_t recipe[SK_SEAL_RECIPE_SIZE]) {
  sk_platform_random(recipe, SK_SEAL_RECIPE_SIZE);
  return SK_OK;
}

sk_error sk_platform_seal_secret(const uint8_t recipe[SK_SEAL_RECIPE_SIZE], sk_buffer *secret) {
  SK_TRY(sk_buffer_append(secret, text("test machine")));
  return sk_buffer_append(secret, (sk_bytes){recipe, SK_SEAL_RECIPE_SIZE});
}

sk_error sk_platform_report(sk_bytes target, const uint8_t data[SK_REPORT_DATA_SIZE],
                            sk_buffer *report) {
  (void)target;
  return sk_buffer_append(report, (sk_bytes){data, SK_REPORT_DATA_SIZE});
}
