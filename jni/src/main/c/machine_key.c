#include "machine_key.h"

#include <errno.h>
#include <fcntl.h>
#include <mbedtls/sha256.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#define PURPOSE "SecureKeeper v1 machine identity"

void Hacl_Curve25519_crypto_scalarmult(uint8_t *result, uint8_t *scalar, uint8_t *point);

static const char *unless_whole(ssize_t moved) {
  return moved == SK_MACHINE_KEY_SIZE ? NULL : moved < 0 ? strerror(errno) : "it is cut short";
}

static const char *read_key(const char *path, sk_machine_key *key) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return strerror(errno);
  }
  const char *error = unless_whole(read(file, key->bytes, sizeof key->bytes));
  close(file);
  return error;
}

/* Without hardware, the enclaves' memory is this process's, so no core file may be written. A
 * program that collects cores through a pipe ignores the limit; MachineKey.java sees to that. */
static int forbid_core_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_CORE, &limit) != 0) {
    return -1;
  }
  limit.rlim_cur = 0;
  return setrlimit(RLIMIT_CORE, &limit);
}

const char *sk_machine_key_open(const char *path, sk_machine_key **key) {
  *key = mmap(NULL, sizeof **key, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*key == MAP_FAILED || madvise(*key, sizeof **key, MADV_DONTDUMP) != 0 ||
      forbid_core_files() != 0) {
    return strerror(errno);
  }
  return path ? read_key(path, *key) : unless_whole(getrandom(*key, sizeof **key, 0));
}

const char *sk_machine_key_write(const sk_machine_key *key, const char *path) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) {
    return strerror(errno);
  }
  const char *error = unless_whole(write(file, key->bytes, sizeof key->bytes));
  close(file);
  return error;
}

void sk_machine_key_agree(const sk_machine_key *key, const uint8_t point[SK_X25519_SIZE],
                          uint8_t product[SK_X25519_SIZE]) {
  struct {
    char purpose[sizeof PURPOSE - 1];
    sk_machine_key key;
  } input = {.key = *key};
  uint8_t scalar[SK_X25519_SIZE];
  uint8_t base[SK_X25519_SIZE];
  memcpy(input.purpose, PURPOSE, sizeof input.purpose);
  memcpy(base, point, sizeof base);
  if (mbedtls_sha256((const uint8_t *)&input, sizeof input, scalar, 0) != 0) {
    abort(); /* it has no way to fail */
  }
  Hacl_Curve25519_crypto_scalarmult(product, scalar, base);
  explicit_bzero(&input, sizeof input);
  explicit_bzero(scalar, sizeof scalar);
}
