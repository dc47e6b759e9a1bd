/* The text of a string in a certificate's name. The policy compares text, in UTF-8. */
#pragma once

#include "base/bytes.h"

/* Appends the text that `value` holds as the ASN.1 type `tag`. What is no text gets a byte that
 * UTF-8 never has, so that it equals no name in a policy. */
SK_RESULT sk_text_append(sk_buffer *out, int tag, sk_bytes value);
