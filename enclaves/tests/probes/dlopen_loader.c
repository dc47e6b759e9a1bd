/* In place of virtual_loader.c: probed enclaves need the C library, to write their counts. */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "virtual_loader.h"

/* Each gets a copy under a name of its own, or all would share one root. None is ever unloaded. */
const char *sk_image_load(const char *path, sk_image *image) {
  char name[64];
  struct link_map *map;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  int copy = memfd_create("enclave", MFD_CLOEXEC);
  bool copied = file >= 0 && copy >= 0 && sendfile(copy, file, NULL, 1 << 30) > 0;
  close(file);
  (void)snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
  void *library = copied ? dlopen(name, RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
    return "cannot load the probed enclave";
  }
  image->base = (uint8_t *)map->l_addr;
  image->entry = image->base + ((const Elf64_Ehdr *)image->base)->e_entry;
  return NULL;
}

void sk_image_unload(const sk_image *image) {}
