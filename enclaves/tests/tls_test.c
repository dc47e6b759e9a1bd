/* A connection whose client never gets through the handshake. */
#include "tls.h"

#include "bundles.h"

typedef struct {
  sk_enclave enclave;
  sk_tls tls;
} connection;

static void open_connection(connection *opened) {
  SK_CLEANUP(sk_server_release) sk_server *server = NULL;
  CHECK_OK(sk_bundle_new(golden_fields(), &opened->enclave.bundle));
  CHECK_OK(sk_server_new(opened->enclave.bundle, &server));
  CHECK_OK(sk_tls_open(&opened->tls, &opened->enclave, server, 0, 0, test_buffer()));
}

static void close_connection(connection *closed) {
  sk_tls_close(&closed->tls);
  sk_bundle_free(&closed->enclave.bundle);
  sk_buffer_free(&closed->enclave.out);
}

#define CONNECTION(name)                              \
  SK_CLEANUP(close_connection) connection name = {0}; \
  open_connection(&(name))

static sk_error answer_to(sk_bytes records) {
  CONNECTION(client);
  sk_buffer *plain = test_buffer();
  sk_error error = sk_tls_receive(&client.tls, records, plain);
  CHECK(plain->size == 0 && !client.tls.established);
  return error;
}

/* A ClientHello with one cipher suite and an empty list of extensions. */
#define HELLO(version, suite)                                            \
  hex("160301002f0100002b" version                                       \
      "0000000000000000000000000000000000000000000000000000000000000000" \
      "000002" suite "01000000")

TEST(a_handshake_that_cannot_go_on_ends_the_connection_and_says_why) {
  CHECK_OK(answer_to(hex("1603")));
  CHECK(answer_to(text("GET / HTTP/1.1\r\n\r\n")) == SK_E_TLS);
  CHECK(answer_to(hex("15030300020100")) == SK_E_PEER_CLOSED);
  CHECK(answer_to(hex("15030300020230")) == SK_E_PEER_ALERT);
  CHECK(answer_to(HELLO("0301", "c02b")) == SK_E_TLS_VERSION);
  CHECK(answer_to(HELLO("0303", "0004")) == SK_E_TLS_MISMATCH);
}

TEST(a_hello_that_is_too_long_is_not_blamed_on_a_certificate) {
  sk_buffer *records = test_buffer();
  for (int i = 0; i < 2; i++) {
    uint8_t *rest;
    CHECK_OK(sk_buffer_append(records, hex("160301400001008000")));
    CHECK_OK(sk_buffer_extend(records, 0x4000 - 4, &rest));
    memset(rest, 0, 0x4000 - 4);
  }
  CHECK(answer_to(sk_buffer_from(records, 0)) == SK_E_TLS);
}

/* Offers TLS 1.2 with ECDHE and ECDSA on P-256, where a client's certificate goes in the clear. */
#define GOOD_HELLO                                                       \
  hex("160301003f0100003b0303"                                           \
      "0000000000000000000000000000000000000000000000000000000000000000" \
      "000002c02b01000010000a000400020017000d000400020403")

#define LENGTH(size) (uint8_t)((size) >> 8), (uint8_t)(size)

/* A hello and a certificate, then `more`. */
static sk_error answer_to_certificate(sk_bytes der, const char *more) {
  sk_buffer *records = test_buffer();
  uint32_t size = (uint32_t)der.size;
  /* The record, the Certificate message, its list and its one entry each have a length. */
  const uint8_t front[] = {
      22, 3, 3, LENGTH(size + 10), 11, 0, LENGTH(size + 6), 0, LENGTH(size + 3), 0, LENGTH(size)};
  CHECK_OK(sk_buffer_append(records, GOOD_HELLO));
  CHECK_OK(sk_buffer_append(records, SK_ARRAY(front)));
  CHECK_OK(sk_buffer_append(records, der));
  CHECK_OK(sk_buffer_append(records, hex(more)));
  return answer_to(sk_buffer_from(records, 0));
}

/* A ClientKeyExchange with the generator of P-256. */
#define KEY_EXCHANGE                                                   \
  "16030300461000004241"                                               \
  "046b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296" \
  "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"

TEST(a_certificate_is_no_use_without_a_proof_of_its_key) {
  const sk_bytes alice = hex(GOLDEN_ALICE);
  const sk_error unproven = SK_E_CERTIFICATE_UNPROVEN;
  CHECK_OK(answer_to_certificate(alice, KEY_EXCHANGE));
  CHECK(answer_to_certificate(alice, KEY_EXCHANGE "140303000101") == unproven); /* it goes on */
  CHECK(answer_to_certificate(alice, KEY_EXCHANGE "16030300040f000000") == unproven);
  CHECK(answer_to_certificate(alice, KEY_EXCHANGE "16030300080f00000404030000") == unproven);
}

TEST(a_certificate_on_an_unknown_curve_is_called_unsupported) {
  char digits[] = GOLDEN_ALICE;
  CHECK_OK(answer_to_certificate(hex(digits), ""));
  *strstr(digits, "0107034200") = '7'; /* in the OID of P-256 */
  CHECK(answer_to_certificate(hex(digits), "") == SK_E_CERTIFICATE_UNSUPPORTED);
}

TEST(a_write_that_mbed_tls_refuses_is_an_error) {
  CONNECTION(client);
  client.tls.established = true; /* but Mbed TLS knows that there was no handshake */
  CHECK(sk_tls_send(&client.tls, text("secret")) == SK_E_TLS);
}

TEST(a_client_that_has_shown_no_certificate_is_sent_nothing) {
  CONNECTION(client);
  CHECK(sk_tls_send(&client.tls, text("secret")) == SK_E_MISUSE);
  CHECK(client.enclave.out.size == 0);
}
