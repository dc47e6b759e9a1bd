/* Opens a write's note for its writer, or for an admin of its paths. The host's proof is passed on
 * as it is, since whoever relies on a receipt checks that. */
#include <mbedtls/base64.h>

#include "verified.h"

enum { TXN_SIZE = 40 };

/* The host's word on whether the ACLs make the client an admin. A node that is gone has no ACL. */
enum { ACLS_DENY, ACLS_OF_SOME_ALLOW, ACLS_OF_ALL_ALLOW };

/* No voucher shows the floor here. So a bundle opens no note of a later level, although a
 * rotation's first phase still encrypts those under a key that it has. */
static SK_RESULT open_note(sk_message *message, sk_bytes entry, sk_bytes *note) {
  sk_bytes whole;
  sk_bytes intent;
  sk_bytes skipped;
  sk_intent head;
  SK_TRY(sk_take(&entry, TXN_SIZE, &skipped));
  SK_TRY(sk_take_sized(&entry, &whole));
  SK_TRY(sk_take(&whole, whole.size - SK_BLOCK_SIZE, &intent));
  const sk_block mac = sk_cmac_chain(&message->keys->history, SK_START(SK_FOR_INTENT), intent);
  SK_ENSURE(sk_block_equal(&mac, whole.data), SK_E_LIE_ANSWER);
  SK_TRY(SK_TAKE(&intent, head));
  SK_ENSURE(head.level <= message->keys->payload_count, SK_E_UNKNOWN_KEY);
  SK_TRY(sk_take(&intent, SK_HASH_SIZE, &skipped));
  SK_TRY(sk_take_sized(&intent, note));
  return sk_payload_decrypt(message->keys, SK_NOTE_NODE, note, sk_message_payload(message));
}

static SK_RESULT check_admin(sk_message *message, uint32_t acls, sk_bytes deeds) {
  const sk_policy *policy = &message->bundle->policy;
  SK_ENSURE(acls >= (policy->patterns ? ACLS_OF_SOME_ALLOW : ACLS_OF_ALL_ALLOW), SK_E_DENIED);
  for (sk_deed deed; SK_TAKE(&deeds, deed) == SK_OK;) {
    sk_bytes path;
    sk_node node;
    SK_TRY(sk_take_sized(&deeds, &path));
    SK_TRY(
        sk_path_encrypt(message->keys, path, deed.sequential, sk_message_scratch(message), &node));
    SK_ENSURE(sk_policy_decide(policy, &message->session->client, &node, path,
                               (sk_demand){.rights = SK_RIGHT_ADMIN}) != SK_DENIED,
              SK_E_DENIED);
  }
  return SK_OK;
}

static SK_RESULT check_reader(sk_message *message, sk_pending *request, uint32_t acls,
                              sk_bytes note) {
  sk_bytes salt;
  uint32_t kind;
  sk_bytes writer;
  sk_bytes deeds;
  sk_bytes client;
  SK_TRY(sk_take(&note, SK_BLOCK_SIZE, &salt));
  SK_TRY(sk_take_field(&note, &kind, &writer));
  SK_TRY(sk_take_sized(&note, &deeds));
  SK_TRY(sk_note_writer(message, &client));
  request->refusal = kind == SK_NOTE_WRITE ? 0 : SK_ZK_NO_NODE;
  bool is_writer = sk_starts_with(writer, (sk_bytes){client.data, SK_HASH_SIZE}); /* by its key */
  return is_writer || request->refusal ? SK_OK : check_admin(message, acls, deeds);
}

static SK_RESULT append_base64(sk_buffer *text, sk_bytes bytes) {
  size_t room = (bytes.size + 2) / 3 * 4 + 1; /* the encoder adds a NUL */
  uint8_t *added;
  SK_TRY(sk_buffer_extend(text, room, &added));
  SK_CRYPTO(mbedtls_base64_encode(added, room, &room, bytes.data, bytes.size));
  added[room] = '\n';
  return SK_OK;
}

/* The host sends its word on the ACLs, the sized entry, the head before that, and the proof. */
sk_error sk_receipt_reply(sk_message *message, sk_pending *request) {
  SK_LOCAL_BUFFER(extra);
  SK_LOCAL_BUFFER(text);
  uint32_t acls;
  sk_bytes entry;
  sk_bytes head;
  sk_bytes note;
  SK_TRY(sk_take_field(&message->in.rest, &acls, &entry));
  SK_TRY(sk_take(&message->in.rest, SK_HASH_SIZE, &head));
  SK_ENSURE(sk_starts_with(entry, SK_STRUCT(request->deed.inquiry)), SK_E_LIE_ANSWER);
  SK_TRY(open_note(message, entry, &note));
  SK_TRY(check_reader(message, request, acls, note));

  SK_TRY(sk_buffer_append(&extra, SK_LITERAL("SKR1")));
  SK_TRY(sk_buffer_append(&extra, head));
  SK_TRY(sk_buffer_append_sized(&extra, entry));
  SK_TRY(sk_buffer_append(&extra, note));
  SK_TRY(sk_buffer_append(&text, SK_LITERAL("c2sp.org/tlog-proof@v1\nextra ")));
  SK_TRY(append_base64(&text, sk_buffer_from(&extra, 0)));
  SK_TRY(sk_buffer_append(&text, message->in.rest));
  struct GetDataResponse reply = {sk_buffer_from(&text, 0), {.dataLength = (int32_t)text.size}};
  reply.stat.czxid = reply.stat.mzxid = request->deed.inquiry;
  return serialize_GetDataResponse(&message->out, "", &reply);
}
