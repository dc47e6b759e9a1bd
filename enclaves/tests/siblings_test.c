/* Names that are decrypted together come out as each does by itself. */
#include "check.h"

static sk_node node_at(sk_bytes path, sk_buffer *stored) {
  sk_node node;
  CHECK_OK(sk_path_encrypt(&test_bundle()->keys, path, false, stored, &node));
  return node;
}

/* The stored form of a random name under `parent`. It may be long, invalid, or damaged. */
static sk_bytes random_child(const char *parent) {
  const char *special[] = {"..", "zookeeper", "quota", "zookeeper_limits", "securekeeper"};
  sk_buffer *path = test_buffer();
  sk_buffer *stored = test_buffer();
  CHECK_OK(sk_buffer_append(path, text(test_random(20) ? parent : "/stranger")));
  CHECK_OK(sk_buffer_append(path, text("/")));
  if (test_random(8) == 0) {
    CHECK_OK(sk_buffer_append(path, text(special[test_random(SK_COUNT(special))])));
  } else {
    for (uint32_t size = 1 + test_random(80); size > 0; size--) {
      const uint8_t letter[] = {(uint8_t)('a' + test_random(26))};
      CHECK_OK(sk_buffer_append(path, SK_ARRAY(letter)));
    }
  }
  node_at(sk_buffer_from(path, 0), stored);
  size_t start = stored->size;
  while (stored->data[start - 1] != '/') {
    start--;
  }
  uint32_t offset = test_random((uint32_t)(stored->size - start));
  if (test_random(8) == 0) {
    stored->data[start + offset] ^= 1 << test_random(7);
  } else if (test_random(8) == 0) {
    sk_buffer_truncate(stored, start + offset);
  }
  return sk_buffer_from(stored, start);
}

/* Returns whether the name was genuine. */
static bool compare(const sk_siblings *siblings, size_t index, sk_node parent) {
  sk_keys *keys = &test_bundle()->keys;
  SK_LOCAL_BUFFER(name);
  SK_LOCAL_BUFFER(expected_name);
  sk_node node = parent;
  sk_node expected = parent;
  sk_error error = sk_path_decrypt_child(keys, siblings->stored[index], &expected_name, &expected);
  CHECK(sk_path_decrypt_sibling(keys, siblings, index, &name, &node) == error);
  if (error == SK_OK) {
    CHECK(holds(&name, sk_buffer_from(&expected_name, 0)));
    CHECK(node.place == expected.place && node.pending == expected.pending);
    CHECK(sk_equal(SK_ARRAY(node.siv.bytes), SK_ARRAY(expected.siv.bytes)));
  }
  return error == SK_OK;
}

TEST(siblings_of_any_lengths_and_with_any_damage_decrypt_as_each_does_alone) {
  const char *parents[] = {"",
                           "/app",
                           "/app/..",
                           "/zookeeper",
                           "/zookeeper/quota",
                           "/zookeeper/quota/app",
                           "/zookeeper/quota/app/zookeeper_limits"};
  int genuine = 0;
  int together = 0;
  for (int round = 0; round < 500; round++) {
    const char *path = parents[round % SK_COUNT(parents)];
    sk_node parent = node_at(text(*path ? path : "/"), test_buffer());
    sk_siblings siblings = {1 + test_random(SK_SHORT_TEXTS_MAX)};
    for (size_t i = 0; i < siblings.count; i++) {
      siblings.stored[i] = random_child(path);
    }
    CHECK_OK(sk_siblings_decrypt(&test_bundle()->keys, &parent.siv, &siblings));
    for (size_t i = 0; i < siblings.count; i++) {
      sk_block siv;
      sk_bytes name;
      genuine += compare(&siblings, i, parent);
      together += sk_siblings_name(&siblings, i, &siv, &name);
    }
  }
  CHECK(genuine > 3000 && genuine < 7000 && together > 2000);
}

TEST(a_sibling_needs_a_text_that_ends_in_the_paddings_mark) {
  sk_siblings siblings = {1, .texts = {{.iv.bytes[15] = 0x80, .text[0].bytes = "a"}}};
  sk_block siv;
  sk_bytes name;
  CHECK(!sk_siblings_name(&siblings, 0, &siv, &name));
  siblings.texts[0].blocks = 1;
  CHECK(!sk_siblings_name(&siblings, 0, &siv, &name));
  siblings.texts[0].text[0].bytes[1] = 0x80;
  CHECK(sk_siblings_name(&siblings, 0, &siv, &name) && sk_equal(name, text("a")));
}
