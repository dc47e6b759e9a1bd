/*
 * The bundle: all that the owner gives an enclave, as a list of fields (tag 4 | length 4 | value).
 * docs/stored-format.md describes each field.
 */
#pragma once

#include "policy/policy.h"

enum { SK_BUNDLE_VERSION = 1, SK_NAME_KEY_SIZE = 64, SK_SERIAL_MARK_SIZE = 8 };

/* An enclave skips a tag that it does not know, unless that has SK_MUST_UNDERSTAND. */
typedef enum {
  /* the public manifest */
  SK_FIELD_VERSION = 1,
  SK_FIELD_OWNERS = 2,
  SK_FIELD_SERIAL = 3,
  SK_FIELD_PREVIOUS = 4,
  SK_FIELD_TIME = 5,
  SK_FIELD_RECIPIENT = 6,
  SK_FIELD_SECRETS_HASH = 7,
  SK_FIELD_KEY_STATE = 8,
  SK_FIELD_CERTIFICATE = 9,
  SK_FIELD_CLIENT_CA = 10,
  SK_FIELD_REVOKED = 11,
  SK_FIELD_CLEAR_SCHEME = 12,
  SK_FIELD_HOST_SUPER_DIGEST = 13,
  /* the secrets */
  SK_FIELD_SALT = 14,
  SK_FIELD_NAME_KEY = 15,
  SK_FIELD_ROOT_SIV = 16,
  SK_FIELD_SEQUENCE_KEY = 17,
  SK_FIELD_PAYLOAD_KEY = 18,
  SK_FIELD_SUPER_DIGEST = 19,
  SK_FIELD_TLS_KEY = 20, /* added by the enclave */
  SK_FIELD_POLICY = 21,
  /* the public manifest again */
  SK_FIELD_TRUSTED = 22,
  SK_FIELD_REVOKED_SERIALS = 23,
  SK_FIELD_REVOKED_UNTIL = 24,
  /* secrets again */
  SK_FIELD_HISTORY = 25,
  SK_FIELD_MARKS = 26,
  SK_FIELD_END = 27, /* the first that this enclave does not know */
  /* in the manifest, for the host alone */
  SK_FIELD_KEY_SET = 1000,
  SK_FIELD_ROSTER = 1001,
  SK_FIELD_ARCHIVE = 1002,
} sk_field;

/* The deployment id that the owner set in `fields` stands for. */
SK_RESULT sk_deployment_of(sk_bytes fields, uint8_t deployment[SK_HASH_SIZE]);

typedef struct {
  sk_buffer storage;
  sk_bytes fields;
  uint8_t deployment[SK_HASH_SIZE];
  uint64_t serial;
  uint64_t time; /* seconds since 1970, by the owner's clock */
  sk_keys keys;
  sk_policy policy;
  sk_policy marks;  /* with this table, even an empty one, each intent gets a note */
  sk_client anyone; /* bound to `marks`, whose rules have no conditions */
  bool narrowed;
} sk_bundle;

/* Copies `fields`, whose origin the caller has checked. The caller frees `*bundle` in any case. */
SK_RESULT sk_bundle_new(sk_bytes fields, sk_bundle **bundle);
void sk_bundle_free(sk_bundle **bundle);

/* Forgets all that the connected `client` has no use for: other clients' rules, the CAs and the
 * revocations. Such a bundle lets nobody else in. The caller binds `client` anew, in any case. */
SK_RESULT sk_bundle_narrow(sk_bundle *bundle, sk_client *client);

/* Whether `next` may replace `old`, the bundle in force (succession.c).
 * A signature shows only that some copy of the owner's folder made `next`, and an outdated copy can
 * reach any serial. So `next` must also keep or retire every key, and keep every revocation that
 * has not lapsed by its time. A narrowed bundle has forgotten those, so it gives way only to the
 * whole from which it was made. */
SK_RESULT sk_succession_check(const sk_bundle *old, const sk_bundle *next);
