#include "name.h"

#include <string.h>

#include "base/base64url.h"

/* A name is followed by this byte, then by zeros up to a multiple of the block size. */
enum { PADDING_MARK = 0x80 };

static SK_RESULT bind(sk_keys *keys, sk_domain domain, const sk_block *parent, sk_block *state) {
  const uint8_t label[] = {(uint8_t)domain};
  *state = keys->names.initial;
  SK_TRY(sk_siv_absorb(&keys->names, state, SK_ARRAY(parent->bytes)));
  return domain == SK_DOMAIN_NODE ? SK_OK : sk_siv_absorb(&keys->names, state, SK_ARRAY(label));
}

static SK_RESULT encrypt(sk_keys *keys, sk_domain domain, sk_block *siv, sk_bytes name,
                         sk_buffer *out) {
  size_t padded = (name.size / SK_BLOCK_SIZE + 1) * SK_BLOCK_SIZE;
  size_t raw_size = SK_BLOCK_SIZE + padded;
  size_t encoded_size = sk_base64url_encoded_size(raw_size);
  sk_block state;
  uint8_t *encoded;
  SK_TRY(bind(keys, domain, siv, &state));
  SK_TRY(sk_buffer_extend(out, encoded_size, &encoded));

  uint8_t *raw = encoded + encoded_size - raw_size;
  uint8_t *text = raw + SK_BLOCK_SIZE;
  memset(text + padded - SK_BLOCK_SIZE, 0, SK_BLOCK_SIZE);
  sk_copy(text, name);
  text[name.size] = PADDING_MARK;
  SK_TRY(sk_siv_seal(&keys->names, state, text, padded, siv));
  memcpy(raw, siv->bytes, SK_BLOCK_SIZE);
  sk_base64url_encode((sk_bytes){raw, raw_size}, encoded);
  return SK_OK;
}

static SK_RESULT unpad(sk_bytes *text) {
  do {
    text->size--;
  } while (text->size > 0 && text->data[text->size] == 0);
  return text->data[text->size] == PADDING_MARK ? SK_OK : SK_E_INTEGRITY;
}

static SK_RESULT decrypt(sk_keys *keys, sk_domain domain, sk_block *siv, sk_bytes stored,
                         sk_buffer *out) {
  size_t start = out->size;
  size_t raw_size = sk_base64url_decoded_size(stored.size);
  sk_block state;
  uint8_t *raw;
  SK_ENSURE(raw_size > SK_BLOCK_SIZE && raw_size % SK_BLOCK_SIZE == 0, SK_E_INTEGRITY);
  SK_TRY(bind(keys, domain, siv, &state));
  SK_TRY(sk_buffer_extend(out, raw_size, &raw));
  SK_ENSURE(sk_base64url_decode(stored, raw), SK_E_INTEGRITY);

  sk_bytes name = {raw + SK_BLOCK_SIZE, raw_size - SK_BLOCK_SIZE};
  memcpy(siv->bytes, raw, SK_BLOCK_SIZE);
  SK_TRY(sk_siv_open(&keys->names, state, raw + SK_BLOCK_SIZE, name.size, *siv));
  SK_TRY(unpad(&name));
  memmove(raw, name.data, name.size);
  sk_buffer_truncate(out, start + name.size);
  return SK_OK;
}

sk_error sk_name_translate(sk_keys *keys, sk_direction direction, sk_domain domain, sk_block *siv,
                           sk_bytes text, sk_buffer *out) {
  const sk_question question = {(uint8_t)(domain << 1 | direction), *siv, text};
  size_t start = out->size;
  sk_bytes known;
  if (sk_memo_recall(keys->memo, &keys->root, &question, siv, &known)) {
    return sk_buffer_append(out, known);
  }
  SK_TRY((direction == SK_CONCEAL ? encrypt : decrypt)(keys, domain, siv, text, out));
  sk_memo_note(keys->memo, &keys->root, &question, siv, sk_buffer_from(out, start));
  return SK_OK;
}

sk_error sk_siblings_decrypt(sk_keys *keys, const sk_block *parent, sk_siblings *siblings) {
  sk_block state;
  for (size_t i = 0; i < siblings->count; i++) {
    sk_short_text *text = &siblings->texts[i];
    size_t size = sk_base64url_decoded_size(siblings->stored[i].size);
    bool fits = size > SK_BLOCK_SIZE && size % SK_BLOCK_SIZE == 0 &&
                size <= offsetof(sk_short_text, blocks);
    text->blocks = fits && sk_base64url_decode(siblings->stored[i], (uint8_t *)text)
                       ? size / SK_BLOCK_SIZE - 1
                       : 0;
  }
  SK_TRY(bind(keys, SK_DOMAIN_NODE, parent, &state));
  return sk_siv_open_many(&keys->names, state, siblings->texts, siblings->count);
}

bool sk_siblings_name(const sk_siblings *siblings, size_t index, sk_block *siv, sk_bytes *name) {
  const sk_short_text *text = &siblings->texts[index];
  *siv = text->iv;
  *name = (sk_bytes){(const uint8_t *)text->text, text->blocks * SK_BLOCK_SIZE};
  return name->size > 0 && unpad(name) == SK_OK;
}

void sk_siblings_wipe(sk_siblings *siblings) { sk_wipe(siblings->texts, sizeof siblings->texts); }

sk_error sk_id_translate(sk_keys *keys, sk_bytes id, sk_direction direction, sk_buffer *out) {
  sk_block siv = keys->root;
  for (bool first = true, more = true; more; first = false) {
    sk_bytes part;
    more = sk_take_until(&id, ':', &part);
    /* ZooKeeper shows "user:x" to a client that may not see the hash. */
    bool masked = direction == SK_RESTORE && !first && !more && sk_equal(part, SK_LITERAL("x"));
    SK_TRY(part.size == 0 || masked
               ? sk_buffer_append(out, part)
               : sk_name_translate(keys, direction, SK_DOMAIN_ID, &siv, part, out));
    SK_TRY(sk_buffer_append(out, more ? SK_LITERAL(":") : SK_LITERAL("")));
  }
  return SK_OK;
}
