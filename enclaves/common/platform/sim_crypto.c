/* The simulator derives its keys and reports with the SDK's AES-CMAC. This is that call, on IPP. */
#include <sgx_tcrypto.h>
#include <string.h>

#include "crypto/crypto.h"

sgx_status_t sgx_rijndael128_cmac_msg(const sgx_cmac_128bit_key_t *p_key, const uint8_t *p_src,
                                      uint32_t src_len, sgx_cmac_128bit_tag_t *p_mac) {
  sk_cmac cmac;
  sk_block mac;
  if (sk_cmac_init(&cmac, SK_ARRAY(*p_key)) != SK_OK ||
      sk_cmac_of(&cmac, (sk_bytes){p_src, src_len}, &mac) != SK_OK) {
    return SGX_ERROR_UNEXPECTED;
  }
  memcpy(*p_mac, mac.bytes, sizeof *p_mac);
  return SGX_SUCCESS;
}
