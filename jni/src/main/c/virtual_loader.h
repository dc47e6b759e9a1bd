/*
 * Maps a private copy of a VIRTUAL enclave. dlopen would give every caller the same copy, and so
 * the same globals. The copies share their code pages, and can call only a few functions of libc.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint8_t *base;
  size_t size;
  const void *entry;
} sk_image;

/* Returns NULL, or a constant message. */
const char *sk_image_load(const char *path, sk_image *image);
void sk_image_unload(const sk_image *image);
