/* The life cycle of SGX enclaves. They are never made in debug mode. */
#include <sgx_urts.h>
#include <stdio.h>

#include "host.h"

const char *sk_host_create(const char *path, const sk_virtual_identity *identity, uint64_t *id) {
  static _Thread_local char message[96];
  (void)identity;
  sgx_status_t status = sgx_create_enclave(path, 0, NULL, NULL, id, NULL);
  switch (status) {
    case SGX_SUCCESS:
      return NULL;
    case SGX_ERROR_NO_DEVICE:
      return "/dev/sgx_enclave is missing, or closed to this user: run securekeeper doctor";
    case SGX_ERROR_NO_PRIVILEGE:
    case SGX_ERROR_SERVICE_INVALID_PRIVILEGE:
      return "no permission to use /dev/sgx_enclave: add this user to the group sgx";
    case SGX_ERROR_OUT_OF_EPC:
    case SGX_ERROR_OUT_OF_MEMORY:
      return "no memory for another enclave: raise securekeeper.clientsPerEnclave";
    default:
      (void)snprintf(message, sizeof message, "sgx_create_enclave failed with status 0x%04x",
                     status);
      return message;
  }
}

void sk_host_destroy(uint64_t id) { sgx_destroy_enclave(id); }
