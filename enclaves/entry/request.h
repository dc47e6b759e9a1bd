/* From the client to ZooKeeper. Only what was parsed and rebuilt goes out. */
#pragma once

#include "message.h"

SK_RESULT sk_request_translate(sk_message *message);
