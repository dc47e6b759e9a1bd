/*
 * ACL ids and credentials. ZooKeeper gets encrypted stand-ins for the ids of every scheme but
 * `world` and those that the owner lists as clear. Equal ids have equal stand-ins, and colons stay
 * where they are, so ZooKeeper matches, validates and masks them as it would the real ones.
 */
#pragma once

#include "message.h"

SK_RESULT sk_identity_acls(sk_message *message, struct ACL_vector *acls, sk_direction direction);

/* Restores the user names in the reply to whoAmI. */
SK_RESULT sk_identity_users(sk_message *message, struct ClientInfo_vector *users);

/* Turns a digest password into the stand-in of its id, with " super" after it for the super user.
 * Empties a packet whose scheme is neither digest nor clear, so that ZooKeeper refuses it. */
SK_RESULT sk_identity_credentials(sk_message *message, struct AuthPacket *packet);
