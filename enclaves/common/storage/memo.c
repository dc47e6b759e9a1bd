#include "memo.h"

#include <string.h>

static size_t set_of(const sk_memo *memo, const sk_block *salt, const sk_question *question) {
  uint64_t hash = (uint64_t)sk_load_u32(salt->bytes) << 32 | sk_load_u32(question->parent.bytes);
  sk_bytes text = question->text;
  /* Siblings differ at their ends. */
  for (size_t i = text.size > 8 ? text.size - 8 : 0; i < text.size; i++) {
    hash = (hash << 8 | hash >> 56) ^ text.data[i];
  }
  return ((hash ^ hash >> 29) * 0x9e3779b97f4a7c15U >> 56) % SK_COUNT(memo->sets);
}

bool sk_memo_recall(sk_memo *memo, const sk_block *salt, const sk_question *question, sk_block *siv,
                    sk_bytes *result) {
  size_t set = memo ? set_of(memo, salt, question) : 0;
  for (uint8_t way = 0; memo && way < 2; way++) {
    const sk_memo_entry *entry = &memo->sets[set].entries[way];
    if (entry->result_size > 0 && entry->kind == question->kind &&
        memcmp(&entry->parent, &question->parent, sizeof entry->parent) == 0 &&
        sk_equal((sk_bytes){entry->text_and_result, entry->text_size}, question->text)) {
      memo->sets[set].older = !way;
      *siv = entry->siv;
      *result = (sk_bytes){entry->text_and_result + entry->text_size, entry->result_size};
      return true;
    }
  }
  return false;
}

void sk_memo_note(sk_memo *memo, const sk_block *salt, const sk_question *question,
                  const sk_block *siv, sk_bytes result) {
  sk_bytes text = question->text;
  if (!memo || text.size == 0 ||
      text.size + result.size > sizeof memo->sets->entries->text_and_result) {
    return;
  }
  size_t set = set_of(memo, salt, question);
  sk_memo_entry *entry = &memo->sets[set].entries[memo->sets[set].older];
  memo->sets[set].older = !memo->sets[set].older;
  *entry = (sk_memo_entry){question->kind, (uint8_t)text.size, (uint8_t)result.size,
                           question->parent, *siv};
  memcpy(entry->text_and_result, text.data, text.size);
  memcpy(entry->text_and_result + text.size, result.data, result.size);
}
