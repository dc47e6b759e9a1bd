#include "session.h"

#include "message.h"

enum { LENGTH_SIZE = 4, WORD_SIZE = 4, TRACE_MASK_SIZE = 8, REPLY_MAX = 128 << 20 };

#define FOUR_LETTER_WORDS \
  SK_LITERAL("confconscrstdirsdumpenvigtmkhashisromntrruoksrstsrvrstatstmkwchcwchpwchs")

sk_error sk_session_init(sk_session *session, sk_bytes settings) {
  sk_bytes name;
  SK_TRY(sk_take_u32(&settings, &session->request_max));
  SK_TRY(sk_take_sized(&settings, &name));
  SK_ENSURE(name.size > 0 && name.data[name.size - 1] == '\0', SK_E_MALFORMED);
  session->digest_algorithm = mbedtls_md_info_from_string((const char *)name.data);
  SK_ENSURE(session->digest_algorithm, SK_E_MALFORMED);
  return sk_buffer_append(&session->host_super_digest, settings);
}

void sk_session_free(sk_session *session) {
  sk_pending_free(&session->pending, &session->pending.first);
  sk_client_free(&session->client);
  sk_recent_clear(&session->recent);
  sk_buffer_free(&session->host_super_digest);
  sk_buffer_free(&session->from_client);
  sk_buffer_free(&session->from_host);
  sk_buffer_free(&session->notices);
  sk_wipe(session, sizeof *session);
}

/* The size of the four-letter command that `input` starts with, or 0. */
static size_t command_size(sk_bytes input) {
  sk_bytes word;
  for (sk_bytes words = FOUR_LETTER_WORDS; sk_take(&words, WORD_SIZE, &word) == SK_OK;) {
    if (sk_starts_with(input, word)) {
      return sk_equal(word, SK_LITERAL("stmk")) ? WORD_SIZE + TRACE_MASK_SIZE : WORD_SIZE;
    }
  }
  return 0;
}

/* Leaves in `out` a whole message with its length, or nothing. */
static SK_RESULT translate_one(sk_error (*translate)(sk_message *), sk_message *message) {
  sk_buffer *out = message->out.out;
  size_t start = out->size;
  SK_TRY(sk_buffer_append_u32(out, 0));
  message->keys->memo = &message->session->memo;
  sk_error error = translate(message);
  message->keys->memo = NULL;
  if (error == SK_OK && out->size > start + LENGTH_SIZE) {
    sk_store_u32(out->data + start, (uint32_t)(out->size - start - LENGTH_SIZE));
  } else {
    sk_buffer_truncate(out, start);
  }
  return error;
}

static SK_RESULT translate_all(sk_session *session, sk_bundle *bundle, bool requests,
                               sk_buffer *out) {
  SK_LOCAL_BUFFER(scratch);
  SK_LOCAL_BUFFER(payload);
  SK_LOCAL_BUFFER(steps);
  SK_LOCAL_BUFFER(note);
  sk_buffer *input = requests ? &session->from_client : &session->from_host;
  sk_bytes rest = sk_buffer_from(input, 0);
  while (rest.size >= LENGTH_SIZE) {
    SK_CLEANUP(sk_arena_free) sk_arena arena = {0};
    sk_bytes body;
    uint32_t size = sk_load_u32(rest.data);
    SK_ENSURE(size <= (requests ? session->request_max : REPLY_MAX),
              requests ? SK_E_REQUEST_TOO_LONG : SK_E_REPLY_TOO_LONG);
    /* An intent cites its connection's open, so requests wait until that is in the history. */
    bool waits =
        bundle->keys.witnesses && session->phase != SK_PHASE_NEW && !session->progress.opened;
    if (size > rest.size - LENGTH_SIZE || (requests && waits)) {
      break;
    }
    SK_TRY(sk_take_sized(&rest, &body));
    if (session->bound_serial != bundle->serial) { /* a message means that the facts are known */
      sk_recent_clear(&session->recent);
      SK_TRY(sk_client_bind(&session->client, &bundle->policy));
      session->bound_serial = bundle->serial;
    }
    sk_message message = {session,         bundle,       &bundle->keys,        &arena,
                          &scratch,        &payload,     .in = {body, &arena}, .out = {out},
                          .steps = &steps, .note = &note};
    sk_buffer_truncate(&steps, 0);
    sk_buffer_truncate(&note, 0);
    SK_TRY(translate_one(requests ? sk_request_translate : sk_reply_translate, &message));
    if (message.recorded) {
      message.in = (struct iarchive){body, &arena};
      SK_TRY(translate_one(sk_request_translate, &message));
    }
  }
  sk_buffer_consume(input, input->size - rest.size);
  return SK_OK;
}

sk_error sk_session_requests(sk_session *session, sk_bundle *bundle, sk_buffer *out) {
  sk_bytes input = sk_buffer_from(&session->from_client, 0);
  size_t size = session->phase == SK_PHASE_NEW ? command_size(input) : 0;
  if (size > input.size) {
    return SK_OK;
  }
  if (size > 0) {
    SK_TRY(sk_buffer_append(out, (sk_bytes){input.data, size}));
    session->phase = SK_PHASE_COMMAND;
  }
  if (session->phase == SK_PHASE_COMMAND) {
    sk_buffer_consume(&session->from_client, input.size);
    return SK_OK;
  }
  return translate_all(session, bundle, true, out);
}

sk_error sk_session_replies(sk_session *session, sk_bundle *bundle, sk_buffer *out) {
  SK_ENSURE(session->phase != SK_PHASE_NEW, SK_E_UNSOLICITED);
  if (session->phase == SK_PHASE_COMMAND) {
    SK_TRY(sk_buffer_append(out, sk_buffer_from(&session->from_host, 0)));
    sk_buffer_consume(&session->from_host, session->from_host.size);
    return SK_OK;
  }
  return translate_all(session, bundle, false, out);
}
