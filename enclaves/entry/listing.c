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

/* Decrypts one entry of a list, and says whether the client gets it. */
typedef sk_error entry_function(sk_message *message, const sk_pending *request, char **entry,
                                sk_node *node, bool *wanted);

static SK_RESULT decrypt_list(entry_function *decrypt, sk_message *message,
                              const sk_pending *request, struct String_vector *list) {
  seen_set seen;
  int32_t count = list->count;
  SK_TRY(seen_init(&seen, message->arena, count));
  for (int32_t i = 0, kept = 0; i < count; i++) {
    char *entry = list->data[i];
    sk_node node;
    bool wanted;
    SK_ENSURE(entry, SK_E_MALFORMED);
    SK_TRY(decrypt(message, request, &entry, &node, &wanted));
    SK_TRY(seen_add(&seen, &node, list->data[i]));
    if (wanted) {
      list->data[kept++] = entry;
    } else {
      list->count--;
    }
  }
  return SK_OK;
}

static SK_RESULT decrypt_child(sk_message *message, const sk_pending *request, char **name,
                               sk_node *node, bool *wanted) {
  *node = request->node;
  sk_buffer *path = sk_message_scratch(message);
  if (node->place != SK_PLACE_ROOT) {
    SK_TRY(sk_buffer_append(path, sk_buffer_from(&request->path, 0)));
  }
  SK_TRY(sk_buffer_append(path, SK_LITERAL("/")));
  size_t start = path->size;
  SK_TRY(sk_path_decrypt_child(message->keys, sk_string_bytes(*name), path, node));
  *wanted = is_visible(message, node, sk_buffer_from(path, 0));
  return sk_string_new(message->arena, sk_buffer_from(path, start), name);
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

static SK_RESULT decrypt_ephemeral(sk_message *message, const sk_pending *request, char **path,
                                   sk_node *node, bool *wanted) {
  sk_bytes prefix = sk_buffer_from(&request->path, 0);
  SK_TRY(sk_listing_decrypt_path(message, path, node));
  SK_ENSURE(!node->invalid && !sk_path_is_built_in(node), SK_E_INTEGRITY);
  *wanted = is_visible(message, node, sk_string_bytes(*path)) &&
            (sk_starts_with(sk_string_bytes(*path), prefix) || matches_all(prefix));
  return SK_OK;
}

sk_error sk_listing_children(sk_message *message, const sk_pending *request,
                             struct String_vector *names) {
  return decrypt_list(decrypt_child, message, request, names);
}

sk_error sk_listing_ephemerals(sk_message *message, const sk_pending *request,
                               struct String_vector *paths) {
  return decrypt_list(decrypt_ephemeral, message, request, paths);
}
