#include "scenes.h"

enum { FIRST_SERIAL = 200, ERROR_AT = 16 };

static sk_keys *keys(void) { return &verified_bundle()->keys; }

static sk_bytes table_field(sk_field tag, sk_bytes table) {
  return table.size > 0 ? field_of(SK_MUST_UNDERSTAND | tag, table) : text("");
}

sk_bundle *marked_bundle(uint8_t serial, sk_bytes policy, sk_bytes marks) {
  const uint8_t number[8] = {[7] = serial};
  const sk_bytes tables =
      joined(table_field(SK_FIELD_POLICY, policy), table_field(SK_FIELD_MARKS, marks));
  const sk_bytes first = joined(field_of(SK_FIELD_SERIAL, SK_ARRAY(number)), tables);
  sk_bundle *bundle = NULL;
  CHECK_OK(sk_bundle_new(joined(first, verified_bundle()->fields), &bundle));
  return bundle;
}

scene scene_with(sk_bytes policy, sk_bytes marks) {
  scene made = {running_ledger(), marked_bundle(FIRST_SERIAL, policy, marks)};
  made.session = verified_session(made.ledger);
  become(&made, writer_of('a', "alice"));
  return made;
}

void scene_free(scene *at) {
  sk_session_free(&at->session);
  sk_bundle_free(&at->bundle);
}

void provision(scene *at, sk_bytes policy, sk_bytes marks) {
  const uint8_t serial = (uint8_t)(at->bundle->serial + 1);
  sk_bundle_free(&at->bundle);
  at->bundle = marked_bundle(serial, policy, marks);
}

sk_bytes writer_of(char key, const char *subject) {
  uint8_t hash[SK_HASH_SIZE];
  memset(hash, key, sizeof hash);
  return joined(SK_ARRAY(hash), text(subject));
}

void become(scene *at, sk_bytes writer) {
  sk_buffer_truncate(&at->session.client.facts, 0);
  CHECK_OK(sk_buffer_append_field(&at->session.client.facts, SK_FACT_WRITER, writer));
}

const char *stored(const char *path) {
  sk_buffer *out = test_buffer();
  sk_node node;
  CHECK_OK(sk_path_encrypt(keys(), text(path), false, out, &node));
  CHECK_OK(sk_buffer_append(out, hex("00")));
  return (const char *)out->data;
}

sk_bytes stat_bytes(sk_stat stat) {
  struct oarchive out = {test_buffer()};
  struct Stat whole = {.czxid = stat.czxid,
                       .mzxid = stat.mzxid,
                       .ctime = stat.ctime,
                       .mtime = stat.mtime,
                       .version = (int32_t)stat.version,
                       .cversion = (int32_t)stat.cversion,
                       .ephemeralOwner = stat.owner,
                       .dataLength = (int32_t)stat.length,
                       .numChildren = (int32_t)stat.children,
                       .pzxid = stat.pzxid};
  CHECK_OK(serialize_Stat(&out, "", &whole));
  return sk_buffer_from(out.out, 0);
}

sk_bytes body_of(sk_bytes whole) { return take_message(&whole); }

sk_bytes reply_with(sk_bytes body) { return sized(joined(body_of(message("ili", XID, 0)), body)); }

sk_bytes get_data(const char *path) { return message("iisb", XID, SK_OP_GET_DATA, path, 0); }

sk_bytes to_host(scene *at, sk_bytes request) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append(&at->session.from_client, request));
  CHECK_OK(sk_session_requests(&at->session, at->bundle, out));
  return sk_buffer_from(out, 0);
}

sk_bytes take_message(sk_bytes *messages) {
  sk_bytes first;
  CHECK_OK(sk_take_sized(messages, &first));
  return first;
}

sk_bytes commit_intent(scene *at, sk_txn outcome, sk_bytes intent) {
  CHECK(at->count < SK_COUNT(at->archive));
  archived *kept = &at->archive[at->count++];
  *kept = (archived){at->ledger->now, .intent = intent, next_entry(at->ledger, outcome, intent)};
  const sk_bytes applied = answer_to(at->ledger, SK_FRAME_APPLY, kept->entry);
  kept->zxid = at->ledger->now.zxid;
  kept->effects = effects_in(applied);
  return anchored(voucher_in(applied));
}

sk_error from_host(scene *at, sk_bytes proof, sk_bytes reply) {
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append(&at->session.from_host, proved(proof, reply)));
  const sk_error error = sk_session_replies(&at->session, at->bundle, out);
  at->heard = sk_buffer_from(out, 0);
  return error;
}

bool heard_error(const scene *at, int32_t code) {
  return sk_equal(at->heard, message("ili", XID, code));
}

/* The second string of a create or a setData. */
static sk_bytes payload_in(sk_bytes request) {
  uint64_t header;
  CHECK_OK(sk_take_u64(&request, &header));
  take_message(&request);
  return take_message(&request);
}

int64_t put_value(scene *at, const char *path, const char *value) {
  const bool exists = node_at(at->ledger, stored(path)).kind;
  test_count_from((uint8_t)at->count);
  const sk_bytes sent =
      body_of(to_host(at, exists ? message("iissi", XID, OP_SET_DATA, path, value, -1)
                                 : message("iissii", XID, SK_OP_CREATE, path, value, 0, 0)));
  test_count_from(0);
  const sk_bytes proof = commit_intent(at, SUCCESS, intent_behind(sent));
  const sk_bytes stat = stat_bytes(node_at(at->ledger, stored(path)).stat);
  at->archive[at->count - 1].value = payload_in(sent);
  CHECK_OK(from_host(at, proof, reply_with(exists ? stat : sized(text(stored(path))))));
  return at->ledger->now.zxid;
}

int64_t delete_node(scene *at, const char *path) {
  const sk_bytes sent = to_host(at, message("iisi", XID, OP_DELETE, path, -1));
  CHECK_OK(from_host(at, commit_intent(at, SUCCESS, intent_behind(sent)), reply_with(text(""))));
  return at->ledger->now.zxid;
}

sk_bytes commit_log(scene *at, sk_bytes sent) {
  const sk_bytes intent = intent_behind(take_message(&sent));
  const sk_bytes reply = noted_in(intent).steps.size > 0
                             ? message("ili" PART PART, LOG_XID, 0, SK_OP_CHECK, 0, 0, END)
                             : message("ili" PART, LOG_XID, 0, END);
  CHECK_OK(from_host(at, commit_intent(at, SUCCESS, intent), reply));
  return sent;
}

int32_t refusal_of(scene *at, sk_bytes request) {
  if (!sk_equal(to_host(at, request), message("ii", SK_XID_PING, SK_OP_PING))) {
    return 0;
  }
  CHECK_OK(from_host(at, text(""), message("ili", SK_XID_PING, 0)));
  CHECK(at->heard.size == ERROR_AT + 4);
  return (int32_t)sk_load_u32(at->heard.data + ERROR_AT);
}

noted noted_in(sk_bytes intent) {
  noted found = {0};
  sk_bytes given;
  uint8_t hash[SK_HASH_SIZE];
  CHECK_OK(SK_TAKE(&intent, found.head));
  CHECK(found.head.type == SK_INTENT_NOTED || found.head.type == SK_INTENT_READ);
  CHECK_OK(sk_take(&intent, SK_HASH_SIZE, &given));
  CHECK_OK(sk_take_sized(&intent, &found.plain));
  CHECK_OK(sk_take(&intent, intent.size - SK_BLOCK_SIZE, &found.steps));
  CHECK_OK(sk_payload_decrypt(keys(), SK_NOTE_NODE, &found.plain, test_buffer()));
  CHECK_OK(sk_sha256(found.plain, hash));
  CHECK(sk_equal(SK_ARRAY(hash), given));
  sk_bytes rest = found.plain;
  CHECK_OK(sk_take(&rest, SK_BLOCK_SIZE, &found.salt));
  CHECK_OK(sk_take_field(&rest, &found.kind, &found.writer));
  CHECK_OK(sk_take_sized(&rest, &found.deeds));
  return found;
}

sk_bytes deed_of(sk_deed deed, const char *path, const char *payload) {
  CHECK_OK(payload ? sk_sha256(text(payload), deed.hash) : SK_OK);
  return joined(SK_STRUCT(deed), sized(text(path)));
}
