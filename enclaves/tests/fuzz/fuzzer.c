#include "fuzzer.h"

#include <stdio.h>
#include <stdlib.h>

static sk_bundle *bundle;

sk_bundle *fuzz_bundle(void) { return bundle; }

static const char *corpus;

static void write_seed(sk_bytes seed) {
  static int count;
  char name[4096];
  CHECK(snprintf(name, sizeof name, "%s/seed-%d", corpus, count++) > 0);
  FILE *file = fopen(name, "wb");
  CHECK(file && fwrite(seed.data, 1, seed.size, file) == seed.size);
  CHECK(!file || fclose(file) == 0);
}

/* SEEDS names the corpus. It is not set to replay one input. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  rig_reset();
  CHECK_OK(sk_bundle_new(test_bundle()->fields, &bundle));
  corpus = getenv("SEEDS");
  if (corpus) {
    fuzz_seeds(write_seed);
  }
  fixture_end();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz((sk_bytes){data, size});
  fixture_end();
  return 0;
}
