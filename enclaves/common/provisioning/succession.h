/* Which bundle may replace the one in force. */
#pragma once

#include "bundle.h"

/* A signature shows only that some copy of the owner's folder made `next`, and an outdated copy can
 * reach any serial. So `next` must also keep or retire every key, and keep every revocation that
 * has not lapsed by its time. A narrowed bundle has forgotten those, so it gives way only to the
 * whole from which it was made. */
SK_RESULT sk_succession_check(const sk_bundle *old, const sk_bundle *next);
