#include "seal.h"

#include "crypto/crypto.h"
#include "platform/platform.h"

#define SEAL_PURPOSE SK_LITERAL("SecureKeeper v1 seal")

/* Each key here encrypts one message, so the nonce need not vary. */
static const uint8_t ZERO_NONCE[SK_GCM_NONCE_SIZE];

sk_error sk_open_once(sk_bytes secret, sk_bytes purpose, sk_bytes sealed, sk_buffer *out) {
  SK_CLEANUP(sk_single_key_wipe) sk_single_key key;
  sk_bytes text;
  uint8_t *plain;
  SK_ENSURE(sealed.size >= SK_TAG_SIZE, SK_E_MALFORMED);
  SK_TRY(sk_take(&sealed, sealed.size - SK_TAG_SIZE, &text));
  SK_TRY(sk_single_key_derive(&key, secret, purpose));
  SK_TRY(sk_buffer_extend(out, text.size, &plain));
  return sk_gcm_open(&key.gcm, ZERO_NONCE, purpose, text, plain, sealed.data);
}

sk_error sk_seal(sk_bytes plain, sk_buffer *out) {
  SK_CLEANUP(sk_single_key_wipe) sk_single_key key;
  SK_LOCAL_BUFFER(secret);
  uint8_t recipe[SK_SEAL_RECIPE_SIZE];
  uint8_t *sealed;
  SK_TRY(sk_platform_seal_recipe(recipe));
  SK_TRY(sk_platform_seal_secret(recipe, &secret));
  SK_TRY(sk_single_key_derive(&key, sk_buffer_from(&secret, 0), SEAL_PURPOSE));
  SK_TRY(sk_buffer_append(out, SK_ARRAY(recipe)));
  SK_TRY(sk_buffer_extend(out, plain.size + SK_TAG_SIZE, &sealed));
  return sk_gcm_seal(&key.gcm, ZERO_NONCE, SEAL_PURPOSE, plain, sealed, sealed + plain.size);
}

sk_error sk_unseal(sk_bytes sealed, sk_buffer *out) {
  SK_LOCAL_BUFFER(secret);
  sk_bytes recipe;
  SK_TRY(sk_take(&sealed, SK_SEAL_RECIPE_SIZE, &recipe));
  sk_error error = sk_platform_seal_secret(recipe.data, &secret);
  if (error == SK_OK) {
    error = sk_open_once(sk_buffer_from(&secret, 0), SEAL_PURPOSE, sealed, out);
  }
  return error == SK_E_INTEGRITY || error == SK_E_PLATFORM ? SK_E_SEALED_FOREIGN : error;
}
