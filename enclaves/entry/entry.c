/* The entry enclave: its connections, and the way of bytes between their TLS and their session. */
#include <stdlib.h>

#include "boundary/enclave.h"
#include "tls.h"
#include "verified.h"

enum { CONNECTIONS_MAX = 1024 };

const uint8_t sk_role = SK_KIND_ENTRY;

typedef struct {
  sk_tls tls;
  sk_session session;
} connection;

struct sk_role_state {
  sk_server *server;
  connection *connections[CONNECTIONS_MAX]; /* by handle */
};

/* Nothing of the client is left afterwards, so the enclave can serve another. */
static void close_connection(connection **slot) {
  connection *closed = *slot;
  if (closed) {
    sk_tls_close(&closed->tls);
    sk_session_free(&closed->session);
    sk_wipe(closed, sizeof *closed);
    free(closed);
    *slot = NULL;
  }
}

static SK_RESULT check_welcome(const connection *client, const sk_bundle *old,
                               const sk_bundle *bundle) {
  /* Or requests that an old bundle allowed could be held back, and tried on the new names. */
  SK_ENSURE(sk_equal(SK_ARRAY(old->keys.root.bytes), SK_ARRAY(bundle->keys.root.bytes)),
            SK_E_REKEYED);
  return sk_tls_check_client(&client->tls, bundle);
}

static SK_RESULT close_unwelcome(sk_enclave *enclave, const sk_bundle *bundle) {
  for (uint32_t handle = 0; handle < CONNECTIONS_MAX; handle++) {
    connection **slot = &enclave->state->connections[handle];
    sk_error error = *slot ? check_welcome(*slot, enclave->bundle, bundle) : SK_OK;
    if (error != SK_OK) {
      close_connection(slot);
      SK_TRY(sk_frame_put_error(&enclave->out, SK_FRAME_FAILED, handle, error));
    } else if (*slot) {
      (*slot)->session.bound_serial = 0; /* a restored bundle has the same serial */
    }
  }
  return SK_OK;
}

sk_error sk_role_adopt(sk_enclave *enclave, const sk_bundle *bundle) {
  SK_CLEANUP(sk_server_release) sk_server *server = NULL;
  if (!enclave->state) {
    enclave->state = calloc(1, sizeof *enclave->state);
    SK_ENSURE(enclave->state, SK_E_MEMORY);
  }
  SK_TRY(sk_server_new(bundle, &server));
  SK_TRY(close_unwelcome(enclave, bundle));
  SK_SWAP(enclave->state->server, server); /* so the old one is released */
  return SK_OK;
}

/* At most one client may have been let in, or the others would lose their rules. */
static SK_RESULT narrow(sk_enclave *enclave, sk_frame frame) {
  SK_CLEANUP(sk_client_free) sk_client nobody = {0};
  sk_client *client = &nobody;
  for (uint32_t handle = 0; handle < CONNECTIONS_MAX; handle++) {
    connection *one = enclave->state->connections[handle];
    if (one && one->tls.client) {
      SK_ENSURE(client == &nobody && one->tls.established, SK_E_MISUSE);
      client = &one->session.client;
      one->session.bound_serial = 0;
    }
  }
  SK_TRY(sk_bundle_narrow(enclave->bundle, client));
  return sk_frame_put(&enclave->out, SK_FRAME_DONE, frame.handle, (sk_bytes){0});
}

static SK_RESULT open_connection(sk_enclave *enclave, sk_frame frame, connection **slot) {
  uint64_t time;
  SK_ENSURE(!*slot, SK_E_MISUSE);
  SK_TRY(sk_take_u64(&frame.body, &time));
  *slot = calloc(1, sizeof **slot);
  SK_ENSURE(*slot, SK_E_MEMORY);
  SK_TRY(sk_tls_open(&(*slot)->tls, enclave, enclave->state->server, frame.handle, time,
                     &(*slot)->session.client.facts));
  (*slot)->session.recent.takes_large = frame.handle == 0;
  sk_keys *keys = &enclave->bundle->keys;
  SK_TRY(keys->witnesses ? sk_voucher_greet(&(*slot)->session, keys, &frame.body) : SK_OK);
  return sk_session_init(&(*slot)->session, frame.body);
}

/* In both directions, the messages that came before a fault still go through. */
static SK_RESULT from_client(sk_enclave *enclave, connection *client, sk_frame frame) {
  SK_LOCAL_BUFFER(requests);
  sk_error tls_error = sk_tls_receive(&client->tls, frame.body, &client->session.from_client);
  sk_error error = sk_session_requests(&client->session, enclave->bundle, &requests);
  if (requests.size > 0) {
    SK_TRY(sk_frame_put(&enclave->out, SK_FRAME_ZOOKEEPER, frame.handle,
                        sk_buffer_from(&requests, 0)));
  }
  return error != SK_OK ? error : tls_error;
}

/* kazoo takes a message only while its socket is readable, whatever its TLS library holds. So the
 * last byte of several messages gets a record of its own, which stays in that socket until then. */
static SK_RESULT send_messages(sk_tls *tls, sk_bytes rest) {
  bool several =
      rest.size > sizeof(uint32_t) && sk_load_u32(rest.data) < rest.size - sizeof(uint32_t);
  sk_bytes most;
  SK_TRY(sk_take(&rest, several ? rest.size - 1 : rest.size, &most));
  SK_TRY(sk_tls_send(tls, most));
  return sk_tls_send(tls, rest);
}

static SK_RESULT from_zookeeper(sk_enclave *enclave, connection *client, sk_frame frame) {
  SK_LOCAL_BUFFER(replies);
  SK_TRY(sk_buffer_append(&client->session.from_host, frame.body));
  SK_TRY(sk_buffer_reserve(&replies, frame.body.size));
  sk_error error = sk_session_replies(&client->session, enclave->bundle, &replies);
  SK_TRY(sk_buffer_reserve(&enclave->out, replies.size + replies.size / 256));
  SK_TRY(send_messages(&client->tls, sk_buffer_from(&replies, 0)));
  return error;
}

static SK_RESULT serve(sk_enclave *enclave, connection *client, sk_frame frame) {
  SK_ENSURE(client && (frame.type == SK_FRAME_TLS || frame.type == SK_FRAME_ZOOKEEPER),
            SK_E_MISUSE);
  sk_error error =
      (frame.type == SK_FRAME_TLS ? from_client : from_zookeeper)(enclave, client, frame);
  sk_buffer *notices = &client->session.notices;
  for (size_t i = 0; i < notices->size; i++) {
    SK_TRY(sk_frame_put_error(&enclave->out, SK_FRAME_NOTICE, frame.handle, notices->data[i]));
  }
  sk_buffer_consume(notices, notices->size);
  return error;
}

sk_error sk_role_handle(sk_enclave *enclave, sk_frame frame) {
  if (frame.type == SK_FRAME_NARROW) {
    return narrow(enclave, frame);
  }
  SK_ENSURE(frame.handle < CONNECTIONS_MAX, SK_E_MISUSE);
  connection **slot = &enclave->state->connections[frame.handle];
  sk_error error = frame.type == SK_FRAME_OPEN    ? open_connection(enclave, frame, slot)
                   : frame.type == SK_FRAME_CLOSE ? SK_OK
                                                  : serve(enclave, *slot, frame);
  if (error != SK_OK || frame.type == SK_FRAME_CLOSE) {
    close_connection(slot);
  }
  return error;
}
