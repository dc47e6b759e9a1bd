/* What release 1 delivered and sealed still opens, and each field still means what it did. */
#include <mbedtls/psa_util.h>

#include "bundles.h"
#include "certificate.h"
#include "provisioning/seal.h"
#include "server.h"
#include "storage/payload.h"
#include "trust.h"

enum { AUTH = 100 };

#define CERTIFICATE(name, digits)                                \
  SK_CLEANUP(mbedtls_x509_crt_free) mbedtls_x509_crt name = {0}; \
  CHECK(mbedtls_x509_crt_parse_der(&(name), hex(digits).data, hex(digits).size) == 0)

TEST(the_golden_delivery_has_every_tag_of_version_1) {
  sk_bytes fields = golden_fields();
  sk_bytes value;
  for (int tag = 1; tag <= 21; tag++) {
    sk_bytes rest = fields;
    CHECK(sk_field_next(&rest, tag, &value));
  }
  CHECK(sk_field_has(fields, SK_FIELD_KEY_SET, hex("00000002")));
  BUNDLE(fields);
  CHECK(sk_equal(SK_ARRAY(bundle->deployment), hex(GOLDEN_DEPLOYMENT)));
  CHECK(bundle->serial == 5 && bundle->time == 1700000000);
}

TEST(the_golden_sealed_delivery_opens_to_the_same_fields) {
  sk_buffer *opened = test_buffer();
  CHECK_OK(sk_unseal(hex(GOLDEN_SEALED_DELIVERY), opened));
  CHECK(holds(opened, golden_fields()));
}

static sk_node node_of(sk_bundle *bundle, const char *path, bool sequential) {
  sk_node node;
  CHECK_OK(sk_path_encrypt(&bundle->keys, text(path), sequential, test_buffer(), &node));
  return node;
}

TEST(the_golden_deliverys_keys_open_golden_names_and_number_golden_payloads) {
  BUNDLE(golden_fields());
  sk_buffer *path = test_buffer();
  sk_node from;
  sk_node to = node_of(bundle, "/app/job-0000000042", false);
  sk_bytes value = hex(GOLDEN_PENDING_DATA);
  CHECK_OK(
      sk_path_decrypt(&bundle->keys, text("/" GOLDEN_APP "/~" GOLDEN_PENDING), true, path, &from));
  CHECK(holds(path, text("/app/job-")));
  CHECK_OK(sk_payload_renumber(&bundle->keys, &from, &to, 42, &value, test_buffer()));
  CHECK(sk_equal(value, hex(GOLDEN_NUMBERED_DATA)));
}

/* As if key `id` had written it. */
static sk_error open_under(sk_bundle *bundle, uint32_t id, const char *stored) {
  sk_node node = node_of(bundle, "/app", false);
  sk_buffer *copy = test_buffer();
  CHECK_OK(sk_buffer_append(copy, hex(stored)));
  sk_store_u32(copy->data + 4, id);
  sk_bytes value = sk_buffer_from(copy, 0);
  SK_TRY(sk_payload_decrypt(&bundle->keys, &node, &value, test_buffer()));
  CHECK(sk_equal(value, text("secret")));
  return SK_OK;
}

TEST(the_golden_deliverys_payload_keys_are_retired_read_and_write) {
  BUNDLE(golden_fields());
  sk_node node = node_of(bundle, "/app", false);
  sk_bytes value = text("secret");
  CHECK(open_under(bundle, 6, GOLDEN_DATA) == SK_E_INTEGRITY);
  CHECK_OK(open_under(bundle, 7, GOLDEN_DATA));
  CHECK_OK(open_under(bundle, 8, GOLDEN_DATA_UNDER_KEY_8));
  CHECK(open_under(bundle, 9, GOLDEN_DATA) == SK_E_INTEGRITY); /* known, but another key */
  CHECK(open_under(bundle, 10, GOLDEN_DATA) == SK_E_UNKNOWN_KEY);
  CHECK_OK(sk_payload_encrypt(&bundle->keys, &node, &value, test_buffer()));
  CHECK(sk_equal(value, hex(GOLDEN_DATA_UNDER_KEY_8)));
}

TEST(the_golden_delivery_makes_a_server_that_has_its_key_and_knows_its_clients) {
  BUNDLE(golden_fields());
  CERTIFICATE(alice, GOLDEN_ALICE);
  CERTIFICATE(bob, GOLDEN_BOB);
  SK_CLEANUP(sk_server_release) sk_server *server = NULL;
  uint8_t signature[MBEDTLS_PK_SIGNATURE_MAX_SIZE];
  size_t size;
  CHECK_OK(sk_server_new(bundle, &server));
  CHECK(mbedtls_pk_sign(&server->key, MBEDTLS_MD_SHA256, bundle->deployment, SK_HASH_SIZE,
                        signature, sizeof signature, &size, mbedtls_psa_get_random,
                        MBEDTLS_PSA_RANDOM_STATE) == 0);
  CHECK(mbedtls_pk_verify(&server->chain.pk, MBEDTLS_MD_SHA256, bundle->deployment, SK_HASH_SIZE,
                          signature, size) == 0);
  CHECK_OK(sk_trust_check(&alice, bundle, 0));
  CHECK(sk_trust_check(&bob, bundle, 0) == SK_E_CERTIFICATE_REVOKED);
}

static int32_t verdict(const char *digits, const char *path, sk_demand demand) {
  BUNDLE(golden_fields());
  CERTIFICATE(certificate, digits);
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  sk_node node = node_of(bundle, path, false);
  CHECK_OK(sk_certificate_facts(&certificate, &client.facts));
  CHECK_OK(sk_client_bind(&client, &bundle->policy));
  return sk_policy_decide(&bundle->policy, &client, &node, text(path), demand);
}

TEST(the_golden_deliverys_policy_gives_its_verdicts) {
  const struct {
    const char *path;
    sk_demand demand;
    int32_t alice, bob; /* the line of the rule that allows it */
  } cases[] = {
      {"/app/a/b", {SK_RIGHT_READ}, 2, SK_DENIED},
      {"/ape/a/b", {SK_RIGHT_READ}, SK_DENIED, SK_DENIED},
      {"/app/job-1", {SK_RIGHT_CREATE, .size = 8, .ephemeral = true}, 3, SK_DENIED},
      {"/app/job-1", {SK_RIGHT_CREATE, .size = 9, .ephemeral = true}, SK_DENIED, SK_DENIED},
      {"/app/job-1", {SK_RIGHT_CREATE, .size = 8}, SK_DENIED, SK_DENIED},
      {"/app/other", {SK_RIGHT_CREATE, .size = 8, .ephemeral = true}, SK_DENIED, SK_DENIED},
      {"/app", {SK_RIGHT_WRITE, .size = 1}, 4, SK_DENIED},
      {"/app", {SK_RIGHT_WRITE, .size = 0}, SK_DENIED, SK_DENIED},
      {"/app", {SK_RIGHT_WRITE, .size = 1, .blind = true}, SK_DENIED, SK_DENIED},
      {"/by", {SK_RIGHT_SEE}, SK_AS_ANCESTOR, SK_DENIED},
      {"/by/name", {SK_RIGHT_DELETE}, 5, SK_DENIED},
      {"/by/address", {SK_RIGHT_ADMIN}, 6, SK_DENIED},
      {"/by/key", {SK_RIGHT_READ}, 7, SK_DENIED},
      {"/past", {SK_RIGHT_READ}, 8, 8},
      {"/future", {SK_RIGHT_READ}, SK_DENIED, SK_DENIED},
  };
  for (size_t i = 0; i < SK_COUNT(cases); i++) {
    CHECK(verdict(GOLDEN_ALICE, cases[i].path, cases[i].demand) == cases[i].alice);
    CHECK(verdict(GOLDEN_BOB, cases[i].path, cases[i].demand) == cases[i].bob);
  }
}

/* What ZooKeeper gets of an addAuth, from a host that names `host_digest` as the super user. */
static sk_bytes log_in(sk_bytes fields, const char *scheme, const char *host_digest) {
  BUNDLE(fields);
  SK_CLEANUP(sk_session_free) sk_session session = connected(bundle);
  sk_buffer *out = test_buffer();
  CHECK_OK(sk_buffer_append(&session.host_super_digest, text(host_digest)));
  CHECK_OK(
      sk_buffer_append(&session.from_client, message("iiiss", -4, AUTH, 0, scheme, "alice:pw")));
  CHECK_OK(sk_session_requests(&session, bundle, out));
  return sk_buffer_from(out, 0);
}

TEST(the_golden_deliverys_clear_schemes_pass_and_no_other) {
  CHECK(contains(log_in(golden_fields(), "ip", ""), text("alice:pw")));
  CHECK(contains(log_in(golden_fields(), "x509", ""), text("alice:pw")));
  CHECK(!contains(log_in(golden_fields(), "sasl", ""), text("alice:pw")));
}

TEST(the_golden_deliverys_super_digest_counts_and_without_it_the_hosts) {
  const sk_bytes super = text(GOLDEN_USER ":" GOLDEN_USER_HASH " super");
  const sk_bytes left_to_host = without_field(golden_fields(), SK_FIELD_SUPER_DIGEST);
  CHECK(contains(log_in(golden_fields(), "digest", "bob:other"), super));
  CHECK(contains(log_in(left_to_host, "digest", "alice:V55/p2T0OpjQ+low3NVAH4aLvm0="), super));
  CHECK(!contains(log_in(left_to_host, "digest", "alice:W55/p2T0OpjQ+low3NVAH4aLvm0="), super));
}
