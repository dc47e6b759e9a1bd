#include "operations.h"

#include "policy/policy.h"

// clang-format off
#define RECORDS(X)                                                                                 \
  X(AddWatchRequest) X(AuthPacket) X(CheckVersionRequest) X(CheckWatchesRequest) X(ConnectRequest) \
  X(ConnectResponse) X(Create2Response) X(CreateRequest) X(CreateResponse) X(CreateTTLRequest)     \
  X(DeleteRequest) X(ErrorResponse) X(ExistsRequest) X(ExistsResponse) X(GetACLRequest)            \
  X(GetACLResponse) X(GetAllChildrenNumberRequest) X(GetAllChildrenNumberResponse)                 \
  X(GetChildren2Request) X(GetChildren2Response) X(GetChildrenRequest) X(GetChildrenResponse)      \
  X(GetDataRequest) X(GetDataResponse) X(GetEphemeralsRequest) X(GetEphemeralsResponse)            \
  X(GetSASLRequest) X(ReconfigRequest) X(RemoveWatchesRequest) X(SetACLRequest) X(SetACLResponse)  \
  X(SetDataRequest) X(SetDataResponse) X(SetSASLResponse) X(SetWatches) X(SetWatches2)             \
  X(SyncRequest) X(SyncResponse) X(WatcherEvent) X(WhoAmIResponse)

#define CODEC(R)                                                                          \
  static int read_##R(struct iarchive *in, void *v) { return deserialize_##R(in, "", v); } \
  static int write_##R(struct oarchive *out, void *v) { return serialize_##R(out, "", v); }
RECORDS(CODEC)

/* A record, then pairs of a content and the field that holds it. */
#define FIELD(R, content, field) {SK_##content, offsetof(struct R, field)}
#define SHAPE(R, ...) {read_##R, write_##R, sizeof(struct R), {__VA_ARGS__}}
#define NO_BODY {0}
#define S0(R) SHAPE(R, {SK_NOTHING, 0})
#define S1(R, a, b) SHAPE(R, FIELD(R, a, b))
#define S2(R, a, b, c, d) SHAPE(R, FIELD(R, a, b), FIELD(R, c, d))

#define CREATE(R, ...) SHAPE(R, FIELD(R, CREATE_MODE, flags), FIELD(R, PATH, path), \
                             FIELD(R, DATA, data), FIELD(R, ACLS, acl), __VA_ARGS__)
#define CHANGE(R, a, b) SHAPE(R, FIELD(R, PATH, path), FIELD(R, a, b), FIELD(R, VERSION, version))
#define CREATED S2(Create2Response, SAME_PATH, path, STAT, stat)
#define WATCHES(R) FIELD(R, WATCHES, dataWatches), FIELD(R, WATCHES, existWatches), FIELD(R, WATCHES, childWatches)

enum { ALONE = SK_ALONE, EITHER = SK_ALONE | SK_IN_MULTI, LIST = SK_ALONE | SK_HAS_PARTS };
enum { R = SK_READS, RC = SK_READS | SK_LIKE_CHECK, W = SK_WRITES, WS = SK_WRITES | SK_GIVES_STAT };
enum { SEE = SK_RIGHT_SEE, READ = SK_RIGHT_READ, MAKE = SK_RIGHT_CREATE };
enum { WRITE = SK_RIGHT_WRITE, DELETE = SK_RIGHT_DELETE, ADMIN = SK_RIGHT_ADMIN };

static const sk_operation OPERATIONS[] = {
  {  4, EITHER | RC, READ,   S1(GetDataRequest, PATH, path),              S2(GetDataResponse, DATA, data, STAT, stat)},
  {  5, EITHER | WS, WRITE,  CHANGE(SetDataRequest, DATA, data),          S1(SetDataResponse, STAT, stat)},
  {  1, EITHER | W,  MAKE,   CREATE(CreateRequest),                       S1(CreateResponse, SAME_PATH, path)},
  { 15, EITHER | WS, MAKE,   CREATE(CreateRequest),                       CREATED},
  { 19, EITHER | WS, MAKE,   CREATE(CreateRequest) /* container */,       CREATED},
  { 21, EITHER | WS, MAKE,   CREATE(CreateTTLRequest, FIELD(CreateTTLRequest, TTL, ttl)), CREATED},
  {  2, EITHER | W,  DELETE, S2(DeleteRequest, PATH, path, VERSION, version), NO_BODY},
  {  3, ALONE | R,   SEE,    S1(ExistsRequest, PATH, path),               S1(ExistsResponse, STAT, stat)},
  {  8, EITHER | RC, SEE,    S1(GetChildrenRequest, PATH, path),          S1(GetChildrenResponse, CHILDREN, children)},
  { 12, ALONE | RC,  SEE,    S1(GetChildren2Request, PATH, path),         S2(GetChildren2Response, CHILDREN, children, STAT, stat)},
  {  6, ALONE | R,   READ | ADMIN, S1(GetACLRequest, PATH, path),               S2(GetACLResponse, ACLS, acl, STAT, stat)},
  {  7, ALONE | R,   ADMIN,  CHANGE(SetACLRequest, ACLS, acl),            S1(SetACLResponse, STAT, stat)},
  {  9, ALONE | W,   SEE,    S1(SyncRequest, PATH, path),                 S1(SyncResponse, SAME_PATH, path)},
  { 13, SK_IN_MULTI | W, SEE,    S2(CheckVersionRequest, PATH, path, VERSION, version), NO_BODY},
  { 16, ALONE,       ADMIN,  S1(ReconfigRequest, CONFIG, curConfigId),    S2(GetDataResponse, DATA, data, STAT, stat)},
  { 17, ALONE,       SEE,    S1(CheckWatchesRequest, PATH, path),         NO_BODY},
  { 18, ALONE,       SEE,    S1(RemoveWatchesRequest, PATH, path),        NO_BODY},
  {106, ALONE,       SEE,    S1(AddWatchRequest, PATH, path),             S0(ErrorResponse)},
  {101, ALONE,       0,      SHAPE(SetWatches, WATCHES(SetWatches)),      NO_BODY},
  {105, ALONE,       0,      SHAPE(SetWatches2, WATCHES(SetWatches2),
                       FIELD(SetWatches2, WATCHES, persistentWatches),
                       FIELD(SetWatches2, WATCHES, persistentRecursiveWatches)), NO_BODY},
  {103, ALONE | R,   0,      S1(GetEphemeralsRequest, PREFIX, prefixPath), S1(GetEphemeralsResponse, EPHEMERALS, ephemerals)},
  {104, ALONE | RC,  SEE,    S1(GetAllChildrenNumberRequest, PATH, path), S1(GetAllChildrenNumberResponse, TOTAL, totalNumber)},
  {100, ALONE,       0,      S1(AuthPacket, CREDENTIALS, type),           NO_BODY},
  {102, ALONE,       0,      S0(GetSASLRequest),                          S0(SetSASLResponse)},
  {107, ALONE,       0,      NO_BODY /* whoAmI */,                        S1(WhoAmIResponse, IDENTITIES, clientInfo)},
  { 11, ALONE,       0,      NO_BODY /* ping */,                          NO_BODY},
  {-11, ALONE | R,   0,      NO_BODY /* closeSession */,                  NO_BODY},
  { 20, ALONE,       0,      NO_BODY /* deleteContainer: ZooKeeper hangs up on it */, NO_BODY},
  /* The bodies of these two are lists of the operations above. */
  { 14, LIST | W,    0,      NO_BODY /* multi */,                         NO_BODY},
  { 22, LIST | R,    0,      NO_BODY /* multiRead */,                     NO_BODY},
};

const sk_operation sk_connect = {0, 0, 0, S1(ConnectRequest, CONNECT, protocolVersion), S1(ConnectResponse, CONNECT, protocolVersion)};
const sk_shape sk_event = S1(WatcherEvent, EVENT_PATH, path);
const sk_shape sk_multi_error = S0(ErrorResponse);
// clang-format on

const sk_operation *sk_operation_find(int32_t opcode, unsigned trait) {
  for (size_t i = 0; i < SK_COUNT(OPERATIONS); i++) {
    if (OPERATIONS[i].opcode == opcode && OPERATIONS[i].traits & trait) {
      return &OPERATIONS[i];
    }
  }
  return NULL;
}
