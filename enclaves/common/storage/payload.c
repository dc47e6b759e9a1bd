#include "payload.h"

#include <string.h>

#include "platform/platform.h"

enum { VERSION = 1, KIND_NULL = 1, KIND_PENDING = 2 };

typedef struct {
  uint8_t version;
  uint8_t kind;
  uint8_t flags[2];
  uint8_t key_id[4];
  uint8_t nonce[SK_XAES_NONCE_SIZE];
} header;

typedef struct {
  header head;
  uint8_t space; /* a quota mirror has its real node's SIV, so this keeps their data apart */
  sk_block siv;
} associated_data;

_Static_assert(sizeof(header) + SK_TAG_SIZE == SK_PAYLOAD_OVERHEAD, "the overhead never changes");
_Static_assert(sizeof(associated_data) == 49, "no padding");

static associated_data bind(const header *head, const sk_node *node) {
  bool mirror = node->place == SK_PLACE_QUOTA || node->place == SK_PLACE_MIRROR;
  return (associated_data){*head, mirror, node->siv};
}

static bool is_clear(const sk_node *node) {
  return node->place == SK_PLACE_CONFIG || node->place == SK_PLACE_QUOTA_VALUE;
}

static bool skip_number(sk_bytes *text) {
  size_t digits = 0;
  sk_bytes number;
  sk_skip(text, SK_LITERAL("-"));
  while (digits < text->size && text->data[digits] >= '0' && text->data[digits] <= '9') {
    digits++;
  }
  return digits >= 1 && sk_take(text, digits, &number) == SK_OK &&
         (digits < 19 || (digits == 19 && memcmp(number.data, "9223372036854775807", 19) <= 0));
}

/* Such as "count=5,bytes=-1=;countHardLimit=9". At most four settings, so it hides no payload. */
static bool is_quota(sk_bytes text) {
  for (int settings = 0; settings < 4 && text.size > 0; settings++) {
    bool separated =
        settings == 0 || sk_skip(&text, SK_LITERAL(",")) || sk_skip(&text, SK_LITERAL(";"));
    bool named = sk_skip(&text, SK_LITERAL("count=")) || sk_skip(&text, SK_LITERAL("bytes=")) ||
                 sk_skip(&text, SK_LITERAL("countHardLimit=")) ||
                 sk_skip(&text, SK_LITERAL("byteHardLimit="));
    if (!separated || !named || !skip_number(&text)) {
      return false;
    }
    sk_skip(&text, SK_LITERAL("="));
  }
  return text.size == 0;
}

/* ZooKeeper dies of a quota value that is null, or that it cannot parse. */
static bool fits_clear(const sk_node *node, sk_bytes value) {
  return node->place != SK_PLACE_QUOTA_VALUE || (value.data && is_quota(value));
}

static SK_RESULT expand(sk_keys *keys, const sk_payload_key *key) {
  if (keys->expanded != key) {
    keys->expanded = NULL;
    SK_TRY(sk_xaes_init(&keys->cipher, SK_ARRAY(key->secret)));
    keys->expanded = key;
  }
  return SK_OK;
}

/* Uses the key that is expanded, and fills in `head` around its nonce. */
static SK_RESULT seal(const sk_keys *keys, header head, const sk_node *node, sk_bytes *value,
                      sk_buffer *out) {
  head.version = VERSION;
  head.kind = (value->data ? 0 : KIND_NULL) | (node->pending ? KIND_PENDING : 0);
  sk_store_u32(head.key_id, keys->expanded->id);
  associated_data associated = bind(&head, node);
  SK_TRY(sk_buffer_append(out, SK_STRUCT(head)));
  SK_TRY(sk_xaes_seal(&keys->cipher, head.nonce, SK_STRUCT(associated), *value, out));
  *value = sk_buffer_from(out, 0);
  return SK_OK;
}

static SK_RESULT expand_by_id(sk_keys *keys, uint32_t id) {
  const sk_payload_key *key = keys->payloads;
  for (size_t count = keys->payload_count; count > 1; count -= count / 2) {
    key += key[count / 2].id <= id ? count / 2 : 0;
  }
  SK_ENSURE(key->id == id, SK_E_UNKNOWN_KEY);
  return key->state == SK_KEY_RETIRED ? SK_E_INTEGRITY : expand(keys, key);
}

/* Leaves the value's key expanded. */
static SK_RESULT unseal(sk_keys *keys, const sk_node *node, sk_bytes *value, sk_buffer *out,
                        header *head) {
  SK_ENSURE(value->size >= SK_PAYLOAD_OVERHEAD, SK_E_INTEGRITY);
  SK_TRY(SK_TAKE(value, *head));
  SK_ENSURE(head->version == VERSION && head->flags[0] == 0 && head->flags[1] == 0, SK_E_INTEGRITY);
  SK_ENSURE((head->kind & ~KIND_NULL) == (node->pending ? KIND_PENDING : 0), SK_E_INTEGRITY);
  SK_TRY(expand_by_id(keys, sk_load_u32(head->key_id)));

  associated_data associated = bind(head, node);
  SK_TRY(sk_xaes_open(&keys->cipher, head->nonce, SK_STRUCT(associated), *value, out));
  *value = head->kind & KIND_NULL ? (sk_bytes){0} : sk_buffer_from(out, 0);
  return SK_OK;
}

sk_error sk_payload_encrypt(sk_keys *keys, const sk_node *node, sk_bytes *value, sk_buffer *out) {
  if (is_clear(node)) {
    return fits_clear(node, *value) ? SK_OK : SK_E_INVALID;
  }
  header head = {0};
  sk_platform_random(head.nonce, sizeof head.nonce);
  SK_TRY(expand(keys, keys->writing));
  return seal(keys, head, node, value, out);
}

sk_error sk_payload_decrypt(sk_keys *keys, const sk_node *node, sk_bytes *value, sk_buffer *out) {
  if (is_clear(node) || (sk_path_is_built_in(node) && value->size == 0)) {
    return fits_clear(node, *value) ? SK_OK : SK_E_INTEGRITY;
  }
  header head;
  return unseal(keys, node, value, out, &head);
}

/* The same input gives the same output, so a host that asks again spends no nonce. */
sk_error sk_payload_number_nonce(sk_keys *keys, uint32_t number,
                                 uint8_t nonce[SK_XAES_NONCE_SIZE]) {
  uint8_t input[1 + SK_XAES_NONCE_SIZE + 4];
  sk_block output[2];
  memcpy(input + 1, nonce, SK_XAES_NONCE_SIZE);
  sk_store_u32(input + 1 + SK_XAES_NONCE_SIZE, number);
  for (uint8_t i = 0; i < 2; i++) {
    input[0] = i;
    SK_TRY(sk_cmac_of(&keys->sequence, SK_ARRAY(input), &output[i]));
  }
  memcpy(nonce, output, SK_XAES_NONCE_SIZE);
  return SK_OK;
}

sk_error sk_payload_renumber(sk_keys *keys, const sk_node *from, const sk_node *to, uint32_t number,
                             sk_bytes *value, sk_buffer *out) {
  SK_LOCAL_BUFFER(plain);
  header head;
  SK_ENSURE(from->pending, SK_E_INTEGRITY);
  SK_TRY(unseal(keys, from, value, &plain, &head));
  SK_TRY(sk_payload_number_nonce(keys, number, head.nonce));
  return seal(keys, head, to, value, out);
}

sk_error sk_payload_plain_length(const sk_node *node, int32_t *length) {
  if (is_clear(node) || (sk_path_is_built_in(node) && *length == 0)) {
    return SK_OK;
  }
  SK_ENSURE(*length >= SK_PAYLOAD_OVERHEAD, SK_E_INTEGRITY);
  *length -= SK_PAYLOAD_OVERHEAD;
  return SK_OK;
}

const uint8_t *sk_payload_nonce(const sk_node *node, sk_bytes value) {
  static const uint8_t NONE[SK_XAES_NONCE_SIZE];
  bool has_one = !is_clear(node) && value.size >= SK_PAYLOAD_OVERHEAD;
  return has_one ? value.data + offsetof(header, nonce) : NONE;
}
