/*
 * The secret that stands in for the CPU's where there is no SGX hardware. It goes from its file to
 * the enclaves without passing through the JVM, whose heap gets dumped and sent around.
 */
#pragma once

#include <stdint.h>

enum { SK_MACHINE_KEY_SIZE = 32, SK_X25519_SIZE = 32 };

typedef struct {
  uint8_t bytes[SK_MACHINE_KEY_SIZE];
} sk_machine_key;

/* Reads the key from `path`, or makes a new one if `path` is NULL. The key is never freed. Like the
 * next function, it returns NULL or what went wrong. */
const char *sk_machine_key_open(const char *path, sk_machine_key **key);
/* Writes the key into a file that exists. */
const char *sk_machine_key_write(const sk_machine_key *key, const char *path);

/* X25519 of `point` and a private key that derives from `key`. */
void sk_machine_key_agree(const sk_machine_key *key, const uint8_t point[SK_X25519_SIZE],
                          uint8_t product[SK_X25519_SIZE]);
