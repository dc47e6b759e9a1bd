/* Names that the host chose to show. Every one of them reaches a client through this file. */
#pragma once

#include "message.h"

/* Only for a path that the caller then finds to be one that the client itself named. */
SK_RESULT sk_listing_decrypt_path(sk_message *message, sk_bytes *path, sk_node *node);

/* The translator of an event. Fails with SK_E_DENIED if the client may not see its path. */
sk_translator sk_listing_event_path;

/* Both leave out what the client may not see, and refuse a list that has a node twice. */
SK_RESULT sk_listing_children(sk_message *message, const sk_pending *request,
                              struct String_vector *names);
SK_RESULT sk_listing_ephemerals(sk_message *message, const sk_pending *request,
                                struct String_vector *paths);
