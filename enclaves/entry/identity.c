#include "identity.h"

#include <mbedtls/base64.h>
#include <mbedtls/constant_time.h>

static bool is_clear_scheme(const sk_message *message, sk_bytes scheme) {
  return sk_equal(scheme, SK_LITERAL("world")) ||
         sk_field_has(message->bundle->fields, SK_FIELD_CLEAR_SCHEME, scheme);
}

static SK_RESULT replace_id(sk_message *message, sk_bytes scheme, sk_bytes *id,
                            sk_direction direction) {
  if (is_clear_scheme(message, scheme)) {
    return SK_OK;
  }
  SK_TRY(sk_id_translate(message->keys, *id, direction, sk_message_scratch(message)));
  return sk_message_replace(message, id, sk_buffer_from(message->scratch, 0));
}

sk_error sk_identity_acls(sk_message *message, struct ACL_vector *acls, sk_direction direction) {
  for (int32_t i = 0; i < acls->count; i++) {
    SK_TRY(replace_id(message, acls->data[i].id.scheme, &acls->data[i].id.id, direction));
  }
  return SK_OK;
}

sk_error sk_identity_users(sk_message *message, struct ClientInfo_vector *users) {
  for (int32_t i = 0; i < users->count; i++) {
    SK_TRY(replace_id(message, users->data[i].authScheme, &users->data[i].user, SK_RESTORE));
  }
  return SK_OK;
}

/* "user:password" becomes "user:" and the hash of the whole in base64. */
static SK_RESULT digest_id(const mbedtls_md_info_t *algorithm, sk_bytes password, sk_buffer *id) {
  SK_LOCAL_BUFFER(hash);
  size_t size = mbedtls_md_get_size(algorithm);
  size_t room = (size + 2) / 3 * 4 + 1; /* the encoder adds a NUL */
  sk_bytes user;
  uint8_t *added;
  SK_TRY(sk_buffer_extend(&hash, size, &added));
  SK_CRYPTO(mbedtls_md(algorithm, password.data, password.size, added));
  sk_take_until(&password, ':', &user);
  SK_TRY(sk_buffer_append(id, user));
  SK_TRY(sk_buffer_append(id, SK_LITERAL(":")));
  SK_TRY(sk_buffer_extend(id, room, &added));
  SK_CRYPTO(mbedtls_base64_encode(added, room, &room, hash.data, size));
  sk_buffer_truncate(id, id->size - 1);
  return SK_OK;
}

/* The owner's superDigest, or else the host's if the owner allows it: each one that the host names
 * is a guess at the password of whoever logs in. */
static SK_RESULT super_digest(sk_message *message, sk_bytes *digest) {
  sk_bytes fields = message->bundle->fields;
  if (sk_field_next(&fields, SK_FIELD_SUPER_DIGEST, digest)) {
    return SK_OK;
  }
  *digest = sk_buffer_from(&message->session->host_super_digest, 0);
  if (digest->size == 0 ||
      sk_field_has(message->bundle->fields, SK_FIELD_HOST_SUPER_DIGEST, SK_LITERAL(""))) {
    return SK_OK;
  }
  digest->size = 0;
  return sk_message_notice(message, SK_E_HOST_SUPER_DIGEST);
}

static SK_RESULT replace_password(sk_message *message, sk_bytes *auth) {
  SK_LOCAL_BUFFER(id);
  sk_buffer *stand_in = sk_message_payload(message);
  sk_bytes super;
  SK_TRY(digest_id(message->session->digest_algorithm, *auth, &id));
  SK_TRY(sk_id_translate(message->keys, sk_buffer_from(&id, 0), SK_CONCEAL, stand_in));
  SK_TRY(super_digest(message, &super));
  if (super.size == id.size && mbedtls_ct_memcmp(super.data, id.data, id.size) == 0) {
    SK_TRY(sk_buffer_append(stand_in, SK_LITERAL(" super")));
  }
  *auth = sk_buffer_from(stand_in, 0);
  return SK_OK;
}

sk_error sk_identity_credentials(sk_message *message, struct AuthPacket *packet) {
  if (sk_equal(packet->scheme, SK_LITERAL("digest"))) {
    return packet->auth.data ? replace_password(message, &packet->auth) : SK_OK;
  }
  if (!sk_field_has(message->bundle->fields, SK_FIELD_CLEAR_SCHEME, packet->scheme)) {
    packet->scheme = SK_LITERAL("");
    packet->auth = (sk_bytes){0};
  }
  return SK_OK;
}
