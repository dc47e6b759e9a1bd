#include "listing.h"

sk_error sk_listing_decrypt_path(sk_message *message, sk_bytes *path, sk_node *node) {
  SK_TRY(sk_path_decrypt(message->keys, *path, false, sk_message_scratch(message), node));
  return sk_message_replace(message, path, sk_buffer_from(message->scratch, 0));
}

sk_error sk_listing_event_path(sk_message *message, sk_pending *none, sk_content content,
                               void *path) {
  sk_node node;
  SK_TRY(sk_listing_decrypt_path(message, path, &node));
  return sk_message_sees(message, &node, *(sk_bytes *)path) ? SK_OK : SK_E_DENIED;
}

/* A list as the host sent it, and a hash set of the entries that have been seen. */
typedef struct {
  struct String_vector stored;
  int32_t *slots; /* an entry's index plus one, or 0 */
  size_t mask;
} sieve;

/* Takes the entries of `list`, and leaves it empty, with room for all of them. */
static SK_RESULT sieve_init(sieve *entries, sk_arena *arena, struct String_vector *list) {
  const size_t count = list->count > 0 ? (size_t)list->count : 0;
  size_t slots = 4;
  void *memory;
  while (slots < 2 * count) {
    slots *= 2;
  }
  SK_TRY(sk_arena_allocate(arena, slots * sizeof *entries->slots, &memory));
  *entries = (sieve){*list, memory, slots - 1};
  SK_TRY(sk_arena_allocate(arena, count * sizeof *list->data, &memory));
  *list = (struct String_vector){list->count < 0 ? list->count : 0, memory};
  return SK_OK;
}

/* Fails if the entry at `index`, which names `node`, has come before. A node has just one stored
 * form, and its SIV, which has passed its check, is as good as a keyed hash of that. */
static SK_RESULT sieve_once(sieve *entries, int32_t index, const sk_node *node) {
  const sk_bytes *stored = entries->stored.data;
  size_t slot = sk_load_u32(node->siv.bytes) & entries->mask;
  for (; entries->slots[slot]; slot = (slot + 1) & entries->mask) {
    SK_ENSURE(!sk_equal(stored[entries->slots[slot] - 1], stored[index]), SK_E_INTEGRITY);
  }
  entries->slots[slot] = index + 1;
  return SK_OK;
}

/* Takes as many as fit, from `first` on. */
static SK_RESULT decrypt_siblings(sk_message *message, const sk_node *parent, const sieve *entries,
                                  int32_t first, sk_siblings *siblings) {
  siblings->count = 0;
  for (int32_t i = first; i < entries->stored.count && siblings->count < SK_SHORT_TEXTS_MAX; i++) {
    siblings->stored[siblings->count++] = entries->stored.data[i];
  }
  return sk_siblings_decrypt(message->keys, &parent->siv, siblings);
}

sk_error sk_listing_children(sk_message *message, const sk_pending *request,
                             struct String_vector *names) {
  SK_CLEANUP(sk_siblings_wipe) sk_siblings siblings;
  sieve entries;
  sk_buffer *path = sk_message_scratch(message);
  SK_TRY(sieve_init(&entries, message->arena, names));
  if (request->node.place != SK_PLACE_ROOT) {
    SK_TRY(sk_buffer_append(path, sk_buffer_from(&request->path, 0)));
  }
  SK_TRY(sk_buffer_append(path, SK_LITERAL("/")));
  const size_t start = path->size;
  for (int32_t i = 0; i < entries.stored.count; i++) {
    size_t index = (size_t)i % SK_SHORT_TEXTS_MAX;
    sk_node node = request->node;
    sk_bytes name = entries.stored.data[i];
    SK_ENSURE(name.data, SK_E_MALFORMED);
    SK_TRY(index == 0 ? decrypt_siblings(message, &node, &entries, i, &siblings) : SK_OK);
    sk_buffer_truncate(path, start);
    SK_TRY(sk_path_decrypt_sibling(message->keys, &siblings, index, path, &node));
    SK_TRY(sieve_once(&entries, i, &node));
    if (sk_message_sees(message, &node, sk_buffer_from(path, 0))) {
      SK_TRY(sk_message_replace(message, &name, sk_buffer_from(path, start)));
      names->data[names->count++] = name;
    }
  }
  return SK_OK;
}

/* ZooKeeper takes a prefix that Java trims to nothing or to "/" to mean every path. */
static bool matches_all(sk_bytes prefix) {
  size_t slashes = 0;
  for (size_t i = 0; i < prefix.size; i++) {
    if (prefix.data[i] > ' ' && (prefix.data[i] != '/' || ++slashes > 1)) {
      return false;
    }
  }
  return true;
}

sk_error sk_listing_ephemerals(sk_message *message, const sk_pending *request,
                               struct String_vector *paths) {
  sk_bytes prefix = sk_buffer_from(&request->path, 0);
  sieve entries;
  SK_TRY(sieve_init(&entries, message->arena, paths));
  for (int32_t i = 0; i < entries.stored.count; i++) {
    sk_bytes path = entries.stored.data[i];
    sk_node node;
    SK_ENSURE(path.data, SK_E_MALFORMED);
    SK_TRY(sk_listing_decrypt_path(message, &path, &node));
    SK_ENSURE(!node.invalid && !sk_path_is_built_in(&node), SK_E_INTEGRITY);
    SK_TRY(sieve_once(&entries, i, &node));
    if (sk_message_sees(message, &node, path) &&
        (sk_starts_with(path, prefix) || matches_all(prefix))) {
      paths->data[paths->count++] = path;
    }
  }
  return SK_OK;
}
