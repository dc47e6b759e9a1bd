/* From the client to ZooKeeper. */
#include "identity.h"
#include "verified.h"

enum {
  EPHEMERAL = 1,
  PERSISTENT_SEQUENTIAL = 2,
  EPHEMERAL_SEQUENTIAL = 3,
  CONTAINER = 4,
  SEQUENTIAL_WITH_TTL = 6
};

/* Of a new node. ZooKeeper writes snapshots by recursion, and keeps each node's whole path. */
enum { DEPTH_MAX = 1024 };

static bool takes_notes(const sk_message *message) {
  return message->keys->witnesses && message->bundle->marks.patterns;
}

static SK_RESULT check_depth(sk_bytes path) {
  size_t depth = 0;
  for (size_t i = 0; path.size > DEPTH_MAX && i < path.size; i++) {
    depth += path.data[i] == '/';
  }
  return depth <= DEPTH_MAX ? SK_OK : SK_E_TOO_DEEP;
}

/* What ZooKeeper makes, and how it answers inside a multi, follows from both mode and opcode. */
static void note_create_mode(sk_pending *request, int32_t mode) {
  int32_t opcode = request->operation->opcode;
  bool plain = mode < CONTAINER && (opcode == SK_OP_CREATE || opcode == SK_OP_CREATE_TTL);
  bool in_multi = request->answer;
  bool expires = opcode == SK_OP_CREATE_CONTAINER ||
                 (mode >= CONTAINER && (in_multi || opcode == SK_OP_CREATE_TTL));
  request->answer =
      in_multi ? sk_operation_find(plain ? SK_OP_CREATE : SK_OP_CREATE2, SK_IN_MULTI) : NULL;
  request->demand.ephemeral =
      (mode == EPHEMERAL || mode == EPHEMERAL_SEQUENTIAL) && opcode != SK_OP_CREATE_CONTAINER;
  request->step.kind = expires                     ? SK_RECORD_EXPIRING
                       : request->demand.ephemeral ? SK_RECORD_EPHEMERAL
                                                   : SK_RECORD_PLAIN;
  request->node.pending =
      mode == PERSISTENT_SEQUENTIAL || mode == EPHEMERAL_SEQUENTIAL || mode == SEQUENTIAL_WITH_TTL;
}

static SK_RESULT encrypt_path(sk_message *message, sk_bytes *path, bool sequential, sk_node *node) {
  SK_TRY(sk_path_encrypt(message->keys, *path, sequential, sk_message_scratch(message), node));
  return sk_message_replace(message, path, sk_buffer_from(message->scratch, 0));
}

/* A client restores all its watches at once, so it loses only those that are denied. */
static SK_RESULT encrypt_watches(sk_message *message, struct String_vector *paths) {
  int32_t count = paths->count;
  for (int32_t i = 0, kept = 0; i < count; i++) {
    sk_node node;
    sk_bytes plain = paths->data[i];
    SK_TRY(encrypt_path(message, &paths->data[i], false, &node));
    if (sk_message_sees(message, &node, plain)) {
      paths->data[kept++] = paths->data[i];
    } else {
      paths->count--;
    }
  }
  return SK_OK;
}

static SK_RESULT conceal_field(sk_message *message, sk_pending *request, sk_content content,
                               void *field) {
  switch (content) {
    case SK_CREATE_MODE:
      note_create_mode(request, *(int32_t *)field);
      return SK_OK;
    case SK_PATH:
      SK_TRY(sk_buffer_append(&request->path, *(sk_bytes *)field));
      if (request->operation->rights == SK_RIGHT_CREATE) {
        SK_TRY(check_depth(sk_buffer_from(&request->path, 0)));
      }
      return encrypt_path(message, field, request->node.pending, &request->node);
    case SK_TTL:
      /* With a mode that has no TTL, ZooKeeper logs a negative one, and then dies of that entry at
       * every start. It refuses 0 with any mode. */
      *(int64_t *)field = *(int64_t *)field < 0 ? 0 : *(int64_t *)field;
      return SK_OK;
    case SK_CONFIG:
      request->node.place = SK_PLACE_CONFIG;
      return sk_buffer_append(&request->path, SK_LITERAL("/zookeeper/config"));
    case SK_VERSION:
      request->step.version = *(uint32_t *)field;
      request->demand.blind = *(int32_t *)field == -1 && request->demand.rights != SK_RIGHT_SEE;
      return SK_OK;
    case SK_PREFIX: /* a prefix can end inside a name, so fetch all and filter the reply */
      SK_TRY(sk_buffer_append(&request->path, *(sk_bytes *)field));
      *(sk_bytes *)field = SK_LITERAL("/");
      return SK_OK;
    case SK_DATA:
      request->demand.size = (uint32_t)((sk_bytes *)field)->size;
      SK_TRY(takes_notes(message) ? sk_sha256_quick(*(sk_bytes *)field, request->deed.hash)
                                  : SK_OK);
      return sk_payload_encrypt(message->keys, &request->node, field, sk_message_payload(message));
    case SK_ACLS:
      return sk_identity_acls(message, field, SK_CONCEAL);
    case SK_WATCHES:
      return encrypt_watches(message, field);
    case SK_CREDENTIALS:
      return sk_identity_credentials(message, field);
    default:
      return SK_E_MISUSE;
  }
}

static SK_RESULT translate_field(sk_message *message, sk_pending *request, sk_content content,
                                 void *field) {
  SK_TRY(conceal_field(message, request, content, field));
  return message->keys->witnesses ? sk_intent_note(message, request, content, field) : SK_OK;
}

/* The caller takes back what was written if this fails, so a denied request never goes out. */
static SK_RESULT translate_record(sk_message *message, sk_pending *request) {
  request->demand.rights = request->operation->rights;
  request->serial = message->bundle->serial;
  SK_TRY(sk_message_record(message, &request->operation->request, translate_field, request));
  request->deed.sequential = request->node.pending;
  SK_TRY(sk_message_permit(message, request));
  bool has_step = message->keys->witnesses && request->operation->traits & SK_WRITES;
  return has_step ? sk_intent_step(message, request) : SK_OK;
}

/* It reads on after a denial, since a later part may be one that the policy logs. */
static SK_RESULT translate_multi(sk_message *message, sk_pending *request) {
  sk_error verdict = SK_OK;
  for (sk_pending **part = &request->parts;; part = &(*part)->next) {
    struct MultiHeader header;
    SK_TRY(deserialize_MultiHeader(&message->in, "", &header));
    header = (struct MultiHeader){header.done ? SK_OP_ERROR : header.type, header.done, -1};
    SK_TRY(serialize_MultiHeader(&message->out, "", &header));
    if (header.done) {
      return verdict;
    }
    SK_TRY(sk_pending_new(&message->session->pending, part));
    const sk_operation *operation = sk_operation_find(header.type, SK_IN_MULTI);
    SK_ENSURE(operation, SK_E_MALFORMED);
    /* ZooKeeper takes a write among reads, or a read among writes, as malformed too. */
    SK_ENSURE(!message->keys->witnesses ||
                  operation->traits & request->operation->traits & (SK_READS | SK_WRITES),
              SK_E_MALFORMED);
    (*part)->operation = (*part)->answer = operation;
    (*part)->deed.opcode = header.type;
    (*part)->logged = request->logged;
    const sk_error error = translate_record(message, *part);
    SK_ENSURE(error == SK_OK || error == SK_E_DENIED, error);
    verdict = error == SK_OK ? verdict : error;
  }
}

/* Starts the outgoing message afresh at `start`, and notes which xid will answer it. */
static SK_RESULT write_header(sk_message *message, size_t start, struct RequestHeader header,
                              sk_pending *request) {
  request->xid = header.type == SK_OP_PING ? SK_XID_PING : header.xid;
  sk_buffer_truncate(message->out.out, start);
  return serialize_RequestHeader(&message->out, "", &header);
}

/* Turns a request that the policy logs into a write that changes nothing, and has the request in
 * its note. If it was allowed, a check of its node tells the log how it ends. The xid is negative,
 * so that ZooKeeper does not count the write against the client's limits. */
static SK_RESULT log_instead(sk_message *message, size_t start, sk_pending *request, bool denied) {
  SK_LOCAL_BUFFER(body);
  struct oarchive to = {&body};
  struct CheckVersionRequest check = {sk_buffer_from(&request->path, 0), -1};
  SK_TRY(sk_note_make(message, request, denied ? SK_NOTE_DENIED : SK_NOTE_READ));
  if (!denied && request->operation->traits & SK_LIKE_CHECK && !request->deed.inquiry &&
      check.path.size > 0) {
    SK_TRY(serialize_MultiHeader(&to, "", &(struct MultiHeader){SK_OP_CHECK}));
    SK_TRY(serialize_CheckVersionRequest(&to, "", &check));
  }
  SK_TRY(serialize_MultiHeader(&to, "", &(struct MultiHeader){.done = true}));
  sk_pending_free(&message->session->pending, &request->parts);
  sk_buffer_truncate(message->steps, 0);
  message->in = (struct iarchive){sk_buffer_from(&body, 0), message->arena};
  request->operation = sk_operation_find(SK_OP_MULTI, SK_ALONE);
  request->deed.inquiry = 0;
  request->records = true;
  const int32_t xid = INT32_MIN + (request->client_xid & INT32_MAX >> 1);
  SK_TRY(write_header(message, start, (struct RequestHeader){xid, SK_OP_MULTI}, request));
  SK_TRY(translate_multi(message, request));
  message->recorded = request->guards = !denied;
  return sk_intent_finish(message, request);
}

static SK_RESULT pass_on(sk_message *message, size_t start, sk_pending *request) {
  const unsigned traits = request->operation->traits;
  if (takes_notes(message) && traits & SK_READS && !message->recorded &&
      sk_note_is_due(message, request)) {
    return log_instead(message, start, request, false);
  }
  SK_TRY(takes_notes(message) && traits & SK_WRITES ? sk_note_make(message, request, SK_NOTE_WRITE)
                                                    : SK_OK);
  return message->keys->witnesses ? sk_intent_finish(message, request) : SK_OK;
}

/* A ping holds its place in the reply order, and keeps the session alive. */
static SK_RESULT refuse(sk_message *message, size_t start, sk_pending *request, sk_error why) {
  const int32_t code = why == SK_E_DENIED ? SK_ZK_NO_AUTH : SK_ZK_BAD_ARGUMENTS;
  request->refusal = request->refusal ? request->refusal : code;
  SK_TRY(sk_message_notice(message, why));
  return why == SK_E_DENIED && takes_notes(message) && sk_note_is_due(message, request)
             ? log_instead(message, start, request, true)
             : write_header(message, start, (struct RequestHeader){SK_XID_PING, SK_OP_PING},
                            request);
}

static SK_RESULT translate_operation(sk_message *message, struct RequestHeader header,
                                     sk_pending *request) {
  size_t start = message->out.out->size;
  request->client_xid = header.xid;
  request->deed.opcode = header.type;
  request->logged = message->recorded;
  request->operation = sk_operation_find(header.type, SK_ALONE);
  if (!request->operation) {
    return write_header(message, start, (struct RequestHeader){header.xid, SK_OP_ERROR}, request);
  }
  SK_TRY(write_header(message, start, header, request));
  sk_error error = request->operation->traits & SK_HAS_PARTS ? translate_multi(message, request)
                                                             : translate_record(message, request);
  if (error == SK_E_DENIED && takes_notes(message) && request->node.place == SK_PLACE_RESERVED) {
    error = sk_inquiry_request(message, start, request);
  }
  switch (error) {
    case SK_OK:
      return pass_on(message, start, request);
    case SK_E_MALFORMED: /* without its body it is malformed still, and gets ZooKeeper's answer */
      request->operation = NULL;
      return write_header(message, start, header, request);
    case SK_E_DENIED:
    case SK_E_TOO_DEEP:
    case SK_E_INVALID:
      return refuse(message, start, request, error);
    default:
      return error;
  }
}

sk_error sk_request_translate(sk_message *message) {
  sk_session *session = message->session;
  if (session->phase == SK_PHASE_NEW) {
    session->phase = SK_PHASE_CONNECTING;
    return sk_message_connect(message, &sk_connect.request, sk_intent_open);
  }
  struct RequestHeader header;
  sk_pending *request;
  SK_TRY(deserialize_RequestHeader(&message->in, "", &header));
  SK_TRY(sk_pending_new(&session->pending, &request));
  sk_queue_add(&session->pending, request);
  return translate_operation(message, header, request);
}
