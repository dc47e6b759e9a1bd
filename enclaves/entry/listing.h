/* Names that the host chose to show. Every one of them reaches a client through this file. */
#pragma once

#include "message.h"

/* A whole path. Fails with SK_E_DENIED if the client may not see it. */
SK_RESULT sk_listing_path(sk_message *message, char **path);

/* Both leave out what the client may not see, and refuse a list that has a node twice. */
SK_RESULT sk_listing_children(sk_message *message, const sk_pending *request,
                              struct String_vector *names);
SK_RESULT sk_listing_ephemerals(sk_message *message, const sk_pending *request,
                                struct String_vector *paths);
