/* From ZooKeeper to the client. A reply is read as its request's type, for its request's node. */
#pragma once

#include "message.h"

/* Writes nothing for an event that the client may not see. */
SK_RESULT sk_reply_translate(sk_message *message);
