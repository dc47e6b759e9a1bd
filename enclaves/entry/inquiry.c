/* Reads under /zookeeper/securekeeper, which the host answers from its archive. */
#include "verified.h"

#define RESERVED "/zookeeper/securekeeper"

enum { LIST = -1, DIGITS_MAX = 16 };

/* Takes "0x" and hex digits, up to a slash. Returns 0 for anything else. */
static int64_t take_zxid(sk_bytes *path) {
  uint64_t zxid = 0;
  sk_bytes digit;
  bool valid = sk_skip(path, SK_LITERAL("0x"));
  while (path->size > 0 && path->data[0] != '/' && sk_take(path, 1, &digit) == SK_OK) {
    const unsigned decimal = digit.data[0] - (unsigned)'0';
    const unsigned letter = (digit.data[0] | 0x20U) - (unsigned)'a';
    valid = valid && (decimal < 10 || letter < 6) && zxid <= INT64_MAX >> 4;
    zxid = zxid << 4 | (decimal < 10 ? decimal : letter + 10);
  }
  return valid ? (int64_t)zxid : 0;
}

/* Makes it a read of the node itself, whose stored path is then in the scratch buffer. */
static SK_RESULT ask_for_versions(sk_message *message, sk_pending *request, sk_bytes path) {
  sk_block parent;
  SK_ENSURE(path.size == 0 || (path.size > 1 && path.data[0] == '/'), SK_E_DENIED);
  path = path.size > 0 ? path : SK_LITERAL("/");
  SK_TRY(sk_message_replace(message, &path, path));
  sk_buffer_truncate(&request->path, 0);
  SK_TRY(sk_buffer_append(&request->path, path));
  SK_TRY(sk_path_encrypt(message->keys, path, false, message->scratch, &request->node));
  request->facts.id = sk_node_id(message->keys, sk_buffer_from(message->scratch, 0), &parent);
  request->demand.rights = SK_RIGHT_READ;
  SK_TRY(sk_message_permit(message, request));
  bool has_payloads =
      request->node.place == SK_PLACE_ORDINARY || request->node.place == SK_PLACE_ROOT;
  request->refusal =
      has_payloads && sk_message_marked(message, request, SK_MARK_KEEP) ? 0 : SK_ZK_NO_NODE;
  return request->refusal ? SK_E_DENIED : SK_OK;
}

/* The host gets a getData of the reserved node, with the zxid and any stored path behind it. */
sk_error sk_inquiry_request(sk_message *message, size_t start, sk_pending *request) {
  const int32_t opcode = request->operation->opcode;
  sk_bytes path = sk_buffer_from(&request->path, 0);
  bool gets = opcode == SK_OP_GET_DATA;
  bool receipt = gets && sk_skip(&path, SK_LITERAL(RESERVED "/receipts/"));
  SK_ENSURE(receipt || sk_skip(&path, SK_LITERAL(RESERVED "/versions/")), SK_E_DENIED);
  SK_ENSURE(gets || ((opcode == SK_OP_GET_CHILDREN || opcode == SK_OP_GET_CHILDREN2) &&
                     sk_skip(&path, SK_LITERAL("list"))),
            SK_E_DENIED);
  const int64_t zxid = gets ? take_zxid(&path) : LIST;
  SK_ENSURE(zxid != 0 && (!receipt || path.size == 0), SK_E_INVALID);
  request->deed.inquiry = zxid;
  request->demand.rights = 0; /* who may have a receipt follows from its note */
  sk_buffer_truncate(message->scratch, 0);
  SK_TRY(receipt ? SK_OK : ask_for_versions(message, request, path));

  struct RequestHeader header = {request->xid, SK_OP_GET_DATA};
  struct GetDataRequest reserved = {SK_LITERAL(RESERVED)};
  sk_buffer_truncate(message->out.out, start);
  SK_TRY(serialize_RequestHeader(&message->out, "", &header));
  SK_TRY(serialize_GetDataRequest(&message->out, "", &reserved));
  SK_TRY(sk_buffer_append(message->out.out, SK_STRUCT(zxid)));
  return sk_buffer_append(message->out.out, sk_buffer_from(message->scratch, 0));
}

/* What is known of the versions so far. */
typedef struct {
  int64_t wanted;
  sk_version found;
  sk_buffer *names;
  uint32_t count;
} harvest;

static SK_RESULT gather(harvest *all, sk_version version) {
  uint8_t name[2 + DIGITS_MAX];
  size_t start = sizeof name;
  all->found = version.stat.mzxid == all->wanted ? version : all->found;
  for (uint64_t rest = (uint64_t)version.stat.mzxid; rest > 0; rest >>= 4) {
    name[--start] = (uint8_t)"0123456789abcdef"[rest & 0xf];
  }
  name[--start] = 'x';
  name[--start] = '0';
  all->count++;
  return sk_buffer_append_sized(all->names, (sk_bytes){name + start, sizeof name - start});
}

static SK_RESULT write_version(sk_message *message, sk_pending *request, sk_version version,
                               sk_bytes value) {
  const sk_stat was = version.stat;
  SK_ENSURE(sk_block_equal(&version.nonce, sk_payload_nonce(&request->node, value)) &&
                value.size == was.length,
            SK_E_INTEGRITY);
  SK_TRY(sk_payload_decrypt(message->keys, &request->node, &value, sk_message_payload(message)));
  struct GetDataResponse reply = {
      value,
      {was.czxid, was.mzxid, was.ctime, was.mtime, (int32_t)was.version, (int32_t)was.cversion, 0,
       was.owner, (int32_t)value.size, (int32_t)was.children, was.pzxid}};
  return serialize_GetDataResponse(&message->out, "", &reply);
}

/* The host sends the sized value that was asked for, the node as it is, the list as it once was,
 * and each version that was added since. The voucher then shows whether that gives today's list. */
sk_error sk_inquiry_reply(sk_message *message, sk_pending *request) {
  harvest all = {request->deed.inquiry, .names = sk_message_scratch(message)};
  sk_bytes value;
  sk_version now;
  sk_versions list;
  SK_TRY(sk_take_sized(&message->in.rest, &value));
  SK_TRY(SK_TAKE(&message->in.rest, now));
  SK_TRY(SK_TAKE(&message->in.rest, list));
  /* What the host leaves out must be forgotten, or older than the version that is wanted. */
  SK_ENSURE(list.last <= list.since || list.last <= all.wanted, SK_E_LIE_ANSWER);
  for (sk_version version; SK_TAKE(&message->in.rest, version) == SK_OK;) {
    SK_TRY(sk_versions_add(&list, version));
    SK_TRY(version.replaced > list.since ? gather(&all, version) : SK_OK);
  }
  SK_TRY(now.stat.length > 0 ? gather(&all, now) : SK_OK);
  request->claim = SK_MAC(&message->keys->history, request->claim, list);
  request->facts = (sk_facts){request->facts.id, now.nonce, .stat = now.stat,
                              .shows = SK_SHOWS_VERSIONS | SK_SHOWS_DATA | SK_SHOWS_STAT};
  if (all.wanted != LIST) {
    request->refusal = all.found.stat.length > 0 ? 0 : SK_ZK_NO_NODE;
    return request->refusal ? SK_OK : write_version(message, request, all.found, value);
  }
  struct Stat stat = {.numChildren = (int32_t)all.count};
  SK_TRY(sk_buffer_append_u32(message->out.out, all.count));
  SK_TRY(sk_buffer_append(message->out.out, sk_buffer_from(all.names, 0)));
  return request->operation->opcode == SK_OP_GET_CHILDREN2
             ? serialize_Stat(&message->out, "", &stat)
             : SK_OK;
}
