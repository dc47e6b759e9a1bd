#include "bundle.h"

#include <stdlib.h>

sk_error sk_deployment_of(sk_bytes fields, uint8_t deployment[SK_HASH_SIZE]) {
  sk_bytes owners;
  SK_ENSURE(sk_field_next(&fields, SK_FIELD_OWNERS, &owners), SK_E_MALFORMED);
  return sk_sha256(owners, deployment);
}

static SK_RESULT check_format(sk_bytes fields) {
  sk_bytes value;
  SK_TRY(sk_field_get(fields, SK_FIELD_VERSION, 4, &value));
  SK_ENSURE(sk_load_u32(value.data) == SK_BUNDLE_VERSION, SK_E_BUNDLE_FORMAT);
  while (fields.size > 0) {
    uint32_t tag;
    SK_TRY(sk_take_field(&fields, &tag, &value));
    SK_ENSURE(tag < (SK_MUST_UNDERSTAND | SK_FIELD_END), SK_E_BUNDLE_FORMAT);
  }
  return SK_OK;
}

static SK_RESULT get_u64(sk_bytes fields, sk_field tag, uint64_t *number) {
  sk_bytes value;
  SK_TRY(sk_field_get(fields, tag, 8, &value));
  return sk_take_u64(&value, number);
}

/* `state` is id 4 | state 4. Each key that is not retired has the next of `secrets`: id 4 | key. */
static SK_RESULT load_payload_key(sk_bytes state, sk_bytes *secrets, sk_payload_key *key) {
  uint32_t code;
  sk_bytes secret;
  SK_TRY(sk_take_u32(&state, &key->id));
  SK_TRY(sk_take_u32(&state, &code));
  SK_ENSURE(code >= SK_KEY_READ && code <= SK_KEY_RETIRED, SK_E_BUNDLE_FORMAT);
  key->state = (sk_key_state)code;
  if (key->state == SK_KEY_RETIRED) {
    return SK_OK;
  }
  SK_ENSURE(sk_field_next(secrets, SK_FIELD_PAYLOAD_KEY, &secret), SK_E_MALFORMED);
  SK_ENSURE(secret.size == 4 + SK_KEY_SIZE && sk_load_u32(secret.data) == key->id, SK_E_MALFORMED);
  sk_copy(key->secret, (sk_bytes){secret.data + 4, SK_KEY_SIZE});
  return SK_OK;
}

static SK_RESULT load_payload_keys(sk_bytes fields, sk_keys *keys) {
  size_t count = 0;
  sk_bytes state;
  for (sk_bytes rest = fields; sk_field_next(&rest, SK_FIELD_KEY_STATE, &state);) {
    count++;
  }
  SK_ENSURE(count > 0, SK_E_MALFORMED);
  keys->payloads = calloc(count, sizeof *keys->payloads);
  SK_ENSURE(keys->payloads, SK_E_MEMORY);
  for (sk_bytes secrets = fields; sk_field_next(&fields, SK_FIELD_KEY_STATE, &state);) {
    sk_payload_key *key = &keys->payloads[keys->payload_count++];
    SK_TRY(load_payload_key(state, &secrets, key));
    SK_ENSURE(key == keys->payloads || key->id > key[-1].id, SK_E_MALFORMED); /* one key an id */
    if (key->state == SK_KEY_WRITE) {
      SK_ENSURE(!keys->writing, SK_E_MALFORMED);
      keys->writing = key;
    }
  }
  return keys->writing ? SK_OK : SK_E_MALFORMED;
}

/* `value` is the history key, the witnesses' key, and their number in 4 bytes. */
static SK_RESULT load_history_keys(sk_bytes value, sk_keys *keys) {
  SK_ENSURE(value.size == 2 * SK_KEY_SIZE + 4, SK_E_MALFORMED);
  keys->witnesses = sk_load_u32(value.data + value.size - 4);
  SK_TRY(sk_cmac_init(&keys->history, (sk_bytes){value.data, SK_KEY_SIZE}));
  return sk_cmac_init(&keys->witness, (sk_bytes){value.data + SK_KEY_SIZE, SK_KEY_SIZE});
}

static SK_RESULT load_keys(sk_bytes fields, sk_keys *keys) {
  sk_bytes value;
  SK_TRY(sk_field_get(fields, SK_FIELD_NAME_KEY, SK_NAME_KEY_SIZE, &value));
  SK_TRY(sk_siv_init(&keys->names, value));
  SK_TRY(sk_field_get(fields, SK_FIELD_ROOT_SIV, SK_BLOCK_SIZE, &value));
  SK_TRY(SK_TAKE(&value, keys->root));
  SK_TRY(sk_field_get(fields, SK_FIELD_SEQUENCE_KEY, SK_KEY_SIZE, &value));
  SK_TRY(sk_cmac_init(&keys->sequence, value));
  SK_TRY(load_payload_keys(fields, keys));
  return sk_field_next(&fields, SK_FIELD_HISTORY, &value) ? load_history_keys(value, keys) : SK_OK;
}

static SK_RESULT load_table(sk_bytes fields, sk_field tag, uint64_t time, sk_policy *policy) {
  sk_bytes table;
  return sk_field_next(&fields, tag, &table) ? sk_policy_init(policy, table, time) : SK_OK;
}

sk_error sk_bundle_new(sk_bytes fields, sk_bundle **bundle) {
  SK_TRY(check_format(fields));
  sk_bundle *made = *bundle = calloc(1, sizeof *made);
  SK_ENSURE(made, SK_E_MEMORY);
  SK_TRY(sk_buffer_append(&made->storage, fields));
  fields = made->fields = sk_buffer_from(&made->storage, 0);
  SK_TRY(sk_deployment_of(fields, made->deployment));
  SK_TRY(get_u64(fields, SK_FIELD_SERIAL, &made->serial));
  SK_TRY(get_u64(fields, SK_FIELD_TIME, &made->time));
  SK_TRY(load_table(fields, SK_FIELD_POLICY, made->time, &made->policy));
  SK_TRY(load_table(fields, SK_FIELD_MARKS, made->time, &made->marks));
  SK_TRY(sk_client_bind(&made->anyone, &made->marks));
  return load_keys(fields, &made->keys);
}

/* The fields that only a handshake reads, and those that `keys` has a copy of. */
static bool can_go(uint32_t tag) {
  return tag == SK_FIELD_CLIENT_CA || tag == SK_FIELD_TRUSTED || tag == SK_FIELD_REVOKED ||
         tag == SK_FIELD_REVOKED_UNTIL || tag == SK_FIELD_REVOKED_SERIALS ||
         tag == SK_FIELD_KEY_STATE || tag == SK_FIELD_PAYLOAD_KEY;
}

sk_error sk_bundle_narrow(sk_bundle *bundle, sk_client *client) {
  SK_LOCAL_BUFFER(table);
  SK_LOCAL_BUFFER(kept);
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  SK_CLEANUP(sk_policy_free) sk_policy marks = {0};
  SK_TRY(sk_policy_narrow(&bundle->policy, client, &table));
  for (sk_bytes fields = bundle->fields, value; fields.size > 0;) {
    uint32_t tag;
    SK_TRY(sk_take_field(&fields, &tag, &value));
    tag &= ~SK_MUST_UNDERSTAND;
    if (!can_go(tag)) {
      SK_TRY(sk_buffer_append_field(&kept, tag,
                                    tag == SK_FIELD_POLICY ? sk_buffer_from(&table, 0) : value));
    }
  }
  SK_TRY(load_table(sk_buffer_from(&kept, 0), SK_FIELD_POLICY, bundle->time, &policy));
  SK_TRY(load_table(sk_buffer_from(&kept, 0), SK_FIELD_MARKS, bundle->time, &marks));
  SK_SWAP(bundle->marks, marks);
  SK_SWAP(bundle->storage, kept);
  SK_SWAP(bundle->policy, policy);
  bundle->fields = sk_buffer_from(&bundle->storage, 0);
  bundle->narrowed = true;
  return SK_OK;
}

void sk_bundle_free(sk_bundle **bundle) {
  sk_bundle *freed = *bundle;
  if (freed) {
    sk_wipe(freed->keys.payloads, freed->keys.payload_count * sizeof *freed->keys.payloads);
    free(freed->keys.payloads);
    sk_policy_free(&freed->policy);
    sk_policy_free(&freed->marks);
    sk_client_free(&freed->anyone);
    sk_buffer_free(&freed->storage);
    sk_wipe(freed, sizeof *freed);
    free(freed);
    *bundle = NULL;
  }
}
