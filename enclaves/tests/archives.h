/* What an honest host answers to inquiries, from a scene's archive. */
#pragma once

#include "scenes.h"

#define VERSIONS "/zookeeper/securekeeper/versions/"
#define RECEIPTS "/zookeeper/securekeeper/receipts/"

/* In place of a zxid, it asks for the list of versions. */
enum { ALL_VERSIONS = -1 };

/* The host's word on whether the ACLs make a client an admin. */
enum { ACLS_DENY, ACLS_OF_SOME_ALLOW, ACLS_OF_ALL_ALLOW };

/* The enclave does not read this part of a receipt. */
#define INCLUSION_PROOF "index 1\n\ncheckpoint\n"

const archived *archived_at(const scene *at, int64_t zxid);

/* An inquiry as the host gets it. A receipt's has an empty path. */
sk_bytes inquiry_of(int64_t zxid, const char *stored_path);
sk_bytes list_request(int32_t opcode, const char *path);

typedef struct {
  sk_bytes value;
  sk_version now;
  sk_versions base;
  sk_version added[8];
  size_t count;
  sk_bytes proof;
} versions_answer;

/* It has only the versions that the enclave needs. */
versions_answer versions_of(const scene *at, const char *path, int64_t wanted);
sk_bytes versions_reply(const versions_answer *answer);

sk_bytes receipt_reply(const archived *write, uint32_t acls);
