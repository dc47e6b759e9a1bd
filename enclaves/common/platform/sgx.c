/* The SGX platform, on hardware or in the SDK's simulation. */
#include <sgx_trts.h>
#include <sgx_utils.h>
#include <stdlib.h>
#include <string.h>

#include "platform.h"

/* What a seal key depends on besides the enclave and the machine. */
typedef struct {
  sgx_key_id_t key_id;
  sgx_cpu_svn_t cpu_svn;
  sgx_isv_svn_t isv_svn;
  sgx_config_svn_t config_svn;
  uint8_t unused[12];
} seal_recipe;

_Static_assert(sizeof(seal_recipe) == SK_SEAL_RECIPE_SIZE, "a recipe has one size everywhere");

/* The host chooses an enclave's attributes, such as debug and 64-bit mode, and they are no part of
 * its measurement. So the seal key depends on every one that the owner's verifier checks. Only
 * EXINFO and the optional register sets may vary, as they do with the kernel and the firmware. */
#define FLAGS_MASK UINT64_MAX
#define XFRM_MASK (SGX_XFRM_RESERVED | SGX_XFRM_LEGACY | SGX_XFRM_AVX)
#define MISC_MASK 0xfffffffeU

void sk_platform_random(uint8_t *out, size_t size) {
  if (size > 0 && sgx_read_rand(out, size) != SGX_SUCCESS) {
    abort();
  }
}

sk_error sk_platform_seal_recipe(uint8_t recipe[SK_SEAL_RECIPE_SIZE]) {
  const sgx_report_body_t *self = &sgx_self_report()->body;
  seal_recipe made = {
      .cpu_svn = self->cpu_svn, .isv_svn = self->isv_svn, .config_svn = self->config_svn};
  sk_platform_random(made.key_id.id, sizeof made.key_id.id);
  memcpy(recipe, &made, sizeof made);
  return SK_OK;
}

static void key_wipe(sgx_key_128bit_t *key) { sk_wipe(*key, sizeof *key); }

sk_error sk_platform_seal_secret(const uint8_t recipe[SK_SEAL_RECIPE_SIZE], sk_buffer *secret) {
  seal_recipe given;
  memcpy(&given, recipe, sizeof given);
  /* A patched CPU still derives its older keys, and whoever had extracted one could forge files. */
  SK_ENSURE(sk_equal(SK_ARRAY(given.cpu_svn.svn), SK_ARRAY(sgx_self_report()->body.cpu_svn.svn)),
            SK_E_SEALED_MICROCODE);
  const sgx_key_request_t request = {.key_name = SGX_KEYSELECT_SEAL,
                                     .key_policy = SGX_KEYPOLICY_MRENCLAVE,
                                     .isv_svn = given.isv_svn,
                                     .cpu_svn = given.cpu_svn,
                                     .attribute_mask = {FLAGS_MASK, XFRM_MASK},
                                     .key_id = given.key_id,
                                     .misc_mask = MISC_MASK,
                                     .config_svn = given.config_svn};
  SK_CLEANUP(key_wipe) sgx_key_128bit_t derived;
  SK_ENSURE(sgx_get_key(&request, &derived) == SGX_SUCCESS, SK_E_PLATFORM);
  SK_TRY(sk_buffer_append(secret, SK_ARRAY(derived)));
  return sk_buffer_append(secret, (sk_bytes){recipe, SK_SEAL_RECIPE_SIZE});
}

sk_error sk_platform_report(sk_bytes target, const uint8_t data[SK_REPORT_DATA_SIZE],
                            sk_buffer *report) {
  sgx_target_info_t info;
  sgx_report_data_t report_data;
  sgx_report_t made;
  SK_ENSURE(target.size == sizeof info, SK_E_MALFORMED);
  memcpy(&info, target.data, sizeof info);
  memcpy(report_data.d, data, sizeof report_data.d);
  SK_ENSURE(sgx_create_report(&info, &report_data, &made) == SGX_SUCCESS, SK_E_PLATFORM);
  return sk_buffer_append(report, (sk_bytes){(const uint8_t *)&made, sizeof made});
}

/* The trusted runtime starts the SDK's crypto library through this. That library holds a second,
 * older IPP, so it is not linked, and there is nothing to start. */
sgx_status_t sgx_init_crypto_lib(uint64_t cpu_features, uint32_t *cpu_info) { return SGX_SUCCESS; }
