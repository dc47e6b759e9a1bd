/* The note in an intent: who asked for what. Receipts and the owner's audit show it. */
#include "verified.h"

/* Its length tells little more of a path than the stored path does. */
enum { PADDING = 64 };

/* Goes through the parts of a multi, or else gives the request itself. It starts after NULL. */
static const sk_pending *part_after(const sk_pending *part, const sk_pending *request) {
  return request->parts ? (part ? part->next : request->parts) : (part ? NULL : request);
}

bool sk_note_is_due(const sk_message *message, const sk_pending *request) {
  bool due = false;
  for (const sk_pending *part = NULL; (part = part_after(part, request));) {
    due = due || sk_message_marked(message, part, SK_MARK_LOG);
  }
  return due;
}

sk_error sk_note_writer(const sk_message *message, sk_bytes *writer) {
  sk_bytes facts = sk_buffer_from(&message->session->client.facts, 0);
  return sk_field_next(&facts, SK_FACT_WRITER, writer) ? SK_OK : SK_E_MISUSE;
}

/* The salt keeps anyone from testing a guess against the note's hash, which the host sees. */
static SK_RESULT write_plain(sk_message *message, const sk_pending *request, uint32_t kind,
                             sk_buffer *plain) {
  static const uint8_t ZEROS[PADDING];
  const sk_progress *progress = &message->session->progress;
  const struct {
    sk_block open;
    uint64_t number;
  } unique = {progress->open, progress->written};
  const sk_block salt = SK_MAC(&message->keys->history, SK_START(SK_FOR_SALT), unique);
  sk_bytes writer;
  SK_TRY(sk_note_writer(message, &writer));
  SK_TRY(sk_buffer_append(plain, SK_STRUCT(salt)));
  SK_TRY(sk_buffer_append_field(plain, kind, writer));
  SK_TRY(sk_buffer_append_u32(plain, 0));
  const size_t deeds = plain->size;
  for (const sk_pending *part = NULL; (part = part_after(part, request));) {
    SK_TRY(sk_buffer_append(plain, SK_STRUCT(part->deed)));
    SK_TRY(sk_buffer_append_sized(plain, sk_buffer_from(&part->path, 0)));
  }
  sk_store_u32(plain->data + deeds - sizeof(uint32_t), (uint32_t)(plain->size - deeds));
  return sk_buffer_append(plain, (sk_bytes){ZEROS, -plain->size % PADDING});
}

sk_error sk_note_make(sk_message *message, const sk_pending *request, uint32_t kind) {
  uint8_t *hash;
  SK_TRY(write_plain(message, request, kind, sk_message_scratch(message)));
  sk_bytes note = sk_buffer_from(message->scratch, 0);
  SK_TRY(sk_buffer_extend(message->note, SK_HASH_SIZE, &hash));
  SK_TRY(sk_sha256_quick(note, hash));
  SK_TRY(sk_payload_encrypt(message->keys, SK_NOTE_NODE, &note, sk_message_payload(message)));
  return sk_buffer_append_sized(message->note, note);
}
