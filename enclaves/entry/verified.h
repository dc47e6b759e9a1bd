/*
 * What a verified deployment adds to a session: intents and their notes on the way in (intent.c,
 * note.c), the check of vouchers on the way out (voucher.c), and inquiries into the past
 * (inquiry.c, receipt.c). Call these only if the keys have witnesses.
 */
#pragma once

#include "message.h"

/* Takes a length and a voucher of no facts from an OPEN frame. The connection then belongs to that
 * voucher's incarnation, and its open is void if the session has a later one. */
SK_RESULT sk_voucher_greet(sk_session *session, sk_keys *keys, sk_bytes *frame);

/* The translators of a connect request, which gets its open in front, and of the reply to it. */
sk_translator sk_intent_open, sk_voucher_open;

/* Each takes note of a field as the host has it: of a request once it is translated, and of a reply
 * before. */
sk_translator sk_intent_note, sk_voucher_note;

/* Appends an operation's step to the intent, if it writes. */
SK_RESULT sk_intent_step(sk_message *message, sk_pending *part);
/* Appends the intent and its length to a request that is about to leave, if it writes. */
SK_RESULT sk_intent_finish(sk_message *message, sk_pending *request);

/* Adds the outcome of one part of a multi to the request's claim. */
void sk_voucher_part(sk_message *message, sk_pending *request, const sk_pending *part, bool success,
                     int32_t error);
/* Fails unless the client may have the reply that has just been read. */
SK_RESULT sk_voucher_check(sk_message *message, sk_pending *request, int32_t error);

/* Whether the policy logs a node that `request` is about. */
bool sk_note_is_due(const sk_message *message, const sk_pending *request);
/* Makes the note for the next intent. `kind` is one such as SK_NOTE_WRITE. */
SK_RESULT sk_note_make(sk_message *message, const sk_pending *request, uint32_t kind);
/* Points `*writer` at what stands for the client in a note. */
SK_RESULT sk_note_writer(const sk_message *message, sk_bytes *writer);

/* Takes a request for a reserved path that has been denied. If it asks for a receipt or for
 * versions, and may, this writes the host's form of it from `start` on. Else the denial stands. */
SK_RESULT sk_inquiry_request(sk_message *message, size_t start, sk_pending *request);
/* Each reads the body of a reply without an error. It may set the request's refusal. */
SK_RESULT sk_inquiry_reply(sk_message *message, sk_pending *request);
SK_RESULT sk_receipt_reply(sk_message *message, sk_pending *request);
