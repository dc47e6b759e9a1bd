/*
 * One name: base64url(SIV | ciphertext) by AES-SIV, with the parent's SIV as associated data, so
 * that a name's SIV commits to its whole path.
 */
#pragma once

#include "keys.h"

/* A ciphertext of one domain never opens in another. The values are part of the stored format. */
typedef enum {
  SK_DOMAIN_NODE = 0,
  SK_DOMAIN_PENDING = 1, /* the prefix of a sequential name, before it has its number */
  SK_DOMAIN_INVALID = 2, /* a name that ZooKeeper will refuse */
  SK_DOMAIN_ID = 3,      /* a part of an ACL id */
} sk_domain;

typedef enum { SK_CONCEAL, SK_RESTORE } sk_direction;

/* Appends a name's stored form, or the reverse. `siv` comes in as the parent's and goes out as the
 * name's own. Restoring fails with SK_E_INTEGRITY. */
SK_RESULT sk_name_translate(sk_keys *keys, sk_direction direction, sk_domain domain, sk_block *siv,
                            sk_bytes text, sk_buffer *out);

/* Stored names with one parent. Decrypting them together is several times faster. */
typedef struct {
  size_t count; /* the caller sets these two */
  sk_bytes stored[SK_SHORT_TEXTS_MAX];
  sk_short_text texts[SK_SHORT_TEXTS_MAX];
} sk_siblings;

SK_RESULT sk_siblings_decrypt(sk_keys *keys, const sk_block *parent, sk_siblings *siblings);
/* False unless that name is of SK_DOMAIN_NODE, has under 64 bytes, and has passed its check. */
bool sk_siblings_name(const sk_siblings *siblings, size_t index, sk_block *siv, sk_bytes *name);
void sk_siblings_wipe(sk_siblings *siblings);

/* Appends an ACL id, translated between its colons. Each part is bound to those before it. */
SK_RESULT sk_id_translate(sk_keys *keys, sk_bytes id, sk_direction direction, sk_buffer *out);
