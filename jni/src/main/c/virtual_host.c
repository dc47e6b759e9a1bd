/* The life cycle of VIRTUAL enclaves. Their report is their evidence. */
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "platform/virtual.h"
#include "virtual_loader.h"

const char sk_host_platform[] = "VIRTUAL";

typedef struct {
  const struct sk_virtual_ecalls *ecalls; /* first: the generated proxies look here */
  sk_image image;
} instance;

const char *sk_host_create(const char *path, const uint8_t identity[64], uint64_t *id) {
  instance *made = calloc(1, sizeof *made);
  const char *error = made ? sk_image_load(path, &made->image) : "out of memory";
  if (error) {
    free(made);
    return error;
  }
  const sk_virtual_entry *entry = made->image.entry;
  entry->boot((const sk_virtual_identity *)identity);
  made->ecalls = entry->ecalls;
  *id = (uintptr_t)made;
  return NULL;
}

void sk_host_destroy(uint64_t id) {
  instance *destroyed = (instance *)(uintptr_t)id;
  const sk_virtual_entry *entry = destroyed->image.entry;
  entry->halt();
  sk_image_unload(&destroyed->image);
  free(destroyed);
}

const char *sk_host_report_target(uint8_t *target, size_t *size) {
  (void)target;
  *size = 0;
  return NULL;
}

const char *sk_host_evidence(const uint8_t *report, size_t report_size, uint8_t *evidence,
                             size_t *size) {
  memcpy(evidence, report, report_size);
  *size = report_size;
  return NULL;
}
