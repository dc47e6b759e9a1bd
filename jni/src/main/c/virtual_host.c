/* The life cycle of VIRTUAL enclaves. */
#include <stdlib.h>

#include "host.h"
#include "virtual_loader.h"

typedef struct {
  const struct sk_virtual_ecalls *ecalls; /* first: the generated proxies look here */
  sk_image image;
} instance;

const char *sk_host_create(const char *path, const sk_virtual_identity *identity, uint64_t *id) {
  instance *made = calloc(1, sizeof *made);
  const char *error = made ? sk_image_load(path, &made->image) : "out of memory";
  if (error) {
    free(made);
    return error;
  }
  const sk_virtual_entry *entry = made->image.entry;
  entry->boot(identity);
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
