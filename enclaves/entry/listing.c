#include "listing.h"

/* A set of the stored strings of one list. A node has just one stored form, and its SIV, which
 * has passed its check, is as good as a keyed hash of that. */
typedef struct {
  const char **slots;
  size_t mask;
} seen_set;

static SK_RESULT seen_init(seen_set *seen, sk_arena *arena, int32_t count) {
  size_t slots = 4;
  void *memory;
  while (count > 0 && slots < 2 * (size_t)count) {
    slots *= 2;
  }
  SK_TRY(sk_arena_allocate(arena, slots * sizeof *seen->slots, &memory));
  *seen = (seen_set){memory, slots - 1};
  return SK_OK;
}

static SK_RESULT seen_add(seen_set *seen, const sk_node *node, const char *stored) {
  size_t slot = sk_load_u32(node->siv.bytes) & seen->mask;
  for (; seen->slots[slot]; slot = (slot + 1) & seen->mask) {
    SK_ENSURE(!sk_equal(sk_string_bytes(seen->slots[slot]), sk_string_bytes(stored)),
              SK_E_INTEGRITY);
  }
  seen->slots[slot] = stored;
  return SK_OK;
}

static bool is_visible(const sk_message *message, const sk_node *node, sk_bytes path) {
  return sk_message_permit(message, node, path, SK_SIGHT) == SK_OK;
}

sk_error sk_listing_decrypt_path(sk_message *message, char **path, sk_node *node) {
  sk_bytes stored = sk_string_bytes(*path);
  SK_TRY(sk_path_decrypt(message->keys, stored, false, sk_message_scratch(message), node));
  return sk_message_replace(message, path);
}

sk_error sk_listing_event_path(sk_message *message, char **path) {
  sk_node node;
  SK_TRY(sk_listing_decrypt_path(message, path, &node));
  return is_visible(message, &node, sk_string_bytes(*path)) ? SK_OK : SK_E_DENIED;
}

/* One list on its way through. The entries that the client gets move to its front. */
typedef struct {
  struct String_vector *list;
  int32_t count; /* as it came */
  seen_set seen;
} sieve;

static SK_RESULT sieve_init(sieve *entries, sk_message *message, struct String_vector *list) {
  *entries = (sieve){list, list->count};
  list->count = list->count < 0 ? list->count : 0;
  return seen_init(&entries->seen, message->arena, entries->count);
}

/* `plain` is what the entry at `index` stands for, or NULL if the client does not get it. */
static SK_RESULT sieve_pass(sieve *entries, int32_t index, const sk_node *node, char *plain) {
  SK_TRY(seen_add(&entries->seen, node, entries->list->data[index]));
  if (plain) {
    entries->list->data[entries->list->count++] = plain;
  }
  return SK_OK;
}

/* Takes as many as fit, from `first` on. */
static SK_RESULT decrypt_siblings(sk_message *message, const sk_node *parent, const sieve *entries,
                                  int32_t first, sk_siblings *siblings) {
  siblings->count = 0;
  for (int32_t i = first; i < entries->count && siblings->count < SK_SHORT_TEXTS_MAX; i++) {
    siblings->stored[siblings->count++] = sk_string_bytes(entries->list->data[i]);
  }
  return sk_siblings_decrypt(message->keys, &parent->siv, siblings);
}

sk_error sk_listing_children(sk_message *message, const sk_pending *request,
                             struct String_vector *names) {
  SK_CLEANUP(sk_siblings_wipe) sk_siblings siblings;
  sieve entries;
  sk_buffer *path = sk_message_scratch(message);
  SK_TRY(sieve_init(&entries, message, names));
  if (request->node.place != SK_PLACE_ROOT) {
    SK_TRY(sk_buffer_append(path, sk_buffer_from(&request->path, 0)));
  }
  SK_TRY(sk_buffer_append(path, SK_LITERAL("/")));
  const size_t start = path->size;
  for (int32_t i = 0; i < entries.count; i++) {
    size_t index = (size_t)i % SK_SHORT_TEXTS_MAX;
    sk_node node = request->node;
    char *name = NULL;
    SK_ENSURE(names->data[i], SK_E_MALFORMED);
    SK_TRY(index == 0 ? decrypt_siblings(message, &node, &entries, i, &siblings) : SK_OK);
    sk_buffer_truncate(path, start);
    SK_TRY(sk_path_decrypt_sibling(message->keys, &siblings, index, path, &node));
    if (is_visible(message, &node, sk_buffer_from(path, 0))) {
      SK_TRY(sk_string_new(message->arena, sk_buffer_from(path, start), &name));
    }
    SK_TRY(sieve_pass(&entries, i, &node, name));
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
  SK_TRY(sieve_init(&entries, message, paths));
  for (int32_t i = 0; i < entries.count; i++) {
    char *path = paths->data[i];
    sk_node node;
    SK_ENSURE(path, SK_E_MALFORMED);
    SK_TRY(sk_listing_decrypt_path(message, &path, &node));
    SK_ENSURE(!node.invalid && !sk_path_is_built_in(&node), SK_E_INTEGRITY);
    bool wanted = is_visible(message, &node, sk_string_bytes(path)) &&
                  (sk_starts_with(sk_string_bytes(path), prefix) || matches_all(prefix));
    SK_TRY(sieve_pass(&entries, i, &node, wanted ? path : NULL));
  }
  return SK_OK;
}
