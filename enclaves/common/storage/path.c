#include "path.h"

/* How a name is stored. Each name has exactly one form, which follows from it and its position. */
typedef enum { FORM_NODE, FORM_PENDING, FORM_INVALID, FORM_NUL, FORM_EMPTY, FORM_CLEAR } form;

static const struct {
  sk_domain domain;
  bool encrypted;
  sk_bytes marker; /* comes first. ZooKeeper refuses U+0001 and, with another error, U+0000. */
} FORMS[] = {
    [FORM_NODE] = {SK_DOMAIN_NODE, true, {NULL, 0}},
    [FORM_PENDING] = {SK_DOMAIN_PENDING, true, {(const uint8_t *)"~", 1}},
    [FORM_INVALID] = {SK_DOMAIN_INVALID, true, {(const uint8_t *)"\1", 1}},
    [FORM_NUL] = {SK_DOMAIN_INVALID, true, {(const uint8_t *)"\0", 1}},
    [FORM_EMPTY] = {SK_DOMAIN_INVALID, false, {NULL, 0}},
    [FORM_CLEAR] = {SK_DOMAIN_NODE, false, {NULL, 0}},
};

typedef struct {
  bool relative; /* the first name of a path that does not start with a slash */
  bool last;
  bool sequential;
} position;

/* The place of a name that ZooKeeper must be able to read, or SK_PLACE_ORDINARY. */
static sk_place clear_place(sk_place parent, sk_bytes name, bool last) {
  if (parent == SK_PLACE_ROOT && sk_equal(name, SK_LITERAL("zookeeper"))) {
    return SK_PLACE_ZOOKEEPER;
  }
  if (parent == SK_PLACE_ZOOKEEPER) {
    return sk_equal(name, SK_LITERAL("config"))         ? SK_PLACE_CONFIG
           : sk_equal(name, SK_LITERAL("quota"))        ? SK_PLACE_QUOTA
           : sk_equal(name, SK_LITERAL("securekeeper")) ? SK_PLACE_RESERVED
                                                        : SK_PLACE_ORDINARY;
  }
  if (parent == SK_PLACE_MIRROR && last &&
      (sk_equal(name, SK_LITERAL("zookeeper_limits")) ||
       sk_equal(name, SK_LITERAL("zookeeper_stats")))) {
    return SK_PLACE_QUOTA_VALUE;
  }
  return SK_PLACE_ORDINARY;
}

/* The length of the UTF-8 character at `text`, or 0 if ZooKeeper refuses it: a control, one beyond
 * 16 bits, one for private use, or bytes that Java would read as U+FFFD. */
static size_t character_size(const uint8_t *text, size_t available) {
  if (text[0] < 0x80) {
    return text[0] >= 0x20 && text[0] != 0x7f;
  }
  size_t size = (text[0] & 0xe0) == 0xc0 ? 2 : (text[0] & 0xf0) == 0xe0 ? 3 : 0;
  if (size == 0 || size > available) {
    return 0;
  }
  uint32_t code = text[0] & (size == 2 ? 0x1fU : 0x0fU);
  for (size_t i = 1; i < size; i++) {
    if ((text[i] & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | (text[i] & 0x3fU);
  }
  bool refused =
      code < (size == 2 ? 0xa0U : 0x800U) || (code >= 0xd800 && code <= 0xf8ff) || code >= 0xfff0;
  return refused ? 0 : size;
}

static bool has_valid_characters(sk_bytes name) {
  for (size_t i = 0, size; i < name.size; i += size) {
    size = character_size(name.data + i, name.size - i);
    if (size == 0) {
      return false;
    }
  }
  return true;
}

static form form_of(sk_place parent, sk_bytes name, position at) {
  if (at.relative || !has_valid_characters(name)) {
    sk_bytes before;
    return sk_take_until(&name, '\0', &before) ? FORM_NUL : FORM_INVALID;
  }
  if (at.sequential) {
    return FORM_PENDING;
  }
  if (name.size == 0 && parent == SK_PLACE_ROOT && !at.last) {
    return FORM_EMPTY; /* ZooKeeper takes the root for the parent of "//name" */
  }
  if (name.size <= 2 && sk_starts_with(SK_LITERAL(".."), name)) {
    return FORM_INVALID;
  }
  return clear_place(parent, name, at.last) == SK_PLACE_ORDINARY ? FORM_NODE : FORM_CLEAR;
}

/* Moves `node`, whose SIV is the child's already, down to that child. */
static void descend(const sk_keys *keys, sk_node *node, form kind, sk_bytes name) {
  if (kind == FORM_CLEAR) {
    node->place = clear_place(node->place, name, true);
  } else if (node->place == SK_PLACE_QUOTA || node->place == SK_PLACE_MIRROR) {
    node->place = SK_PLACE_MIRROR;
  } else if (node->place != SK_PLACE_RESERVED) {
    node->place = SK_PLACE_ORDINARY;
  }
  if (node->place == SK_PLACE_QUOTA) {
    node->siv = keys->root; /* ZooKeeper finds a quota by the real path's ciphertext */
  }
  node->pending = kind == FORM_PENDING;
  node->invalid |= FORMS[kind].domain == SK_DOMAIN_INVALID;
}

static SK_RESULT encrypt_step(sk_keys *keys, sk_bytes name, position at, sk_buffer *out,
                              sk_node *node) {
  form kind = form_of(node->place, name, at);
  size_t start = out->size;
  SK_TRY(sk_buffer_append(out, FORMS[kind].marker));
  SK_TRY(sk_name_translate(keys, SK_CONCEAL, FORMS[kind].domain, &node->siv, name, out));
  if (!FORMS[kind].encrypted) { /* only its SIV was needed */
    sk_buffer_truncate(out, start);
    SK_TRY(sk_buffer_append(out, name));
  }
  descend(keys, node, kind, name);
  return SK_OK;
}

static SK_RESULT decrypt_step(sk_keys *keys, sk_bytes stored, position at, sk_buffer *out,
                              sk_node *node) {
  if (stored.size == 0 || clear_place(node->place, stored, at.last) != SK_PLACE_ORDINARY) {
    SK_ENSURE(!FORMS[form_of(node->place, stored, at)].encrypted, SK_E_INTEGRITY);
    return encrypt_step(keys, stored, at, out, node);
  }
  form kind = FORM_NUL;
  while (!sk_skip(&stored, FORMS[kind].marker)) { /* ends at FORM_NODE, which has no marker */
    kind--;
  }
  size_t start = out->size;
  SK_TRY(sk_name_translate(keys, SK_RESTORE, FORMS[kind].domain, &node->siv, stored, out));
  sk_bytes name = sk_buffer_from(out, start);
  SK_ENSURE(form_of(node->place, name, at) == kind, SK_E_INTEGRITY);
  descend(keys, node, kind, name);
  return SK_OK;
}

typedef sk_error step_function(sk_keys *, sk_bytes, position, sk_buffer *, sk_node *);

static SK_RESULT walk(step_function *step, sk_keys *keys, sk_bytes path, bool sequential,
                      sk_buffer *out, sk_node *node) {
  const sk_bytes slash = SK_LITERAL("/");
  *node = (sk_node){.siv = keys->root, .place = SK_PLACE_ROOT};
  if (path.size == 0 || (sk_equal(path, slash) && !sequential)) {
    return sk_buffer_append(out, path);
  }
  for (position at = {.relative = !sk_skip(&path, slash)}; !at.last; at.relative = false) {
    sk_bytes name;
    at.last = !sk_take_until(&path, '/', &name);
    at.sequential = sequential && at.last;
    if (!at.relative) {
      SK_TRY(sk_buffer_append(out, slash));
    }
    SK_TRY(step(keys, name, at, out, node));
  }
  return SK_OK;
}

bool sk_path_is_built_in(const sk_node *node) {
  return node->place == SK_PLACE_ROOT || node->place == SK_PLACE_ZOOKEEPER ||
         node->place == SK_PLACE_CONFIG || node->place == SK_PLACE_QUOTA;
}

sk_error sk_path_encrypt(sk_keys *keys, sk_bytes path, bool sequential, sk_buffer *out,
                         sk_node *node) {
  return walk(encrypt_step, keys, path, sequential, out, node);
}

sk_error sk_path_decrypt(sk_keys *keys, sk_bytes stored, bool sequential, sk_buffer *out,
                         sk_node *node) {
  return walk(decrypt_step, keys, stored, sequential, out, node);
}

sk_error sk_path_decrypt_child(sk_keys *keys, sk_bytes stored, sk_buffer *out, sk_node *node) {
  SK_ENSURE(node->place != SK_PLACE_QUOTA_VALUE, SK_E_INTEGRITY);
  SK_TRY(decrypt_step(keys, stored, (position){.last = true}, out, node));
  return node->invalid ? SK_E_INTEGRITY : SK_OK;
}

/* Whatever is not an ordinary name takes the long way, which also finds the error. */
sk_error sk_path_decrypt_sibling(sk_keys *keys, const sk_siblings *siblings, size_t index,
                                 sk_buffer *out, sk_node *node) {
  sk_block siv;
  sk_bytes name;
  if (node->place == SK_PLACE_QUOTA_VALUE || node->invalid ||
      !sk_siblings_name(siblings, index, &siv, &name) ||
      form_of(node->place, name, (position){.last = true}) != FORM_NODE) {
    return sk_path_decrypt_child(keys, siblings->stored[index], out, node);
  }
  node->siv = siv;
  descend(keys, node, FORM_NODE, name);
  return sk_buffer_append(out, name);
}
