/* What the native methods of the owner's library share. */
#pragma once

#include <jni.h>

#include "provisioning/bundle.h"

/* Leaves `copy` without data for null. */
SK_RESULT copy_in(JNIEnv *env, jbyteArray array, sk_buffer *copy);
/* Throws a Refusal if there is an error. */
jbyteArray result(JNIEnv *env, sk_error error, sk_bytes value);
/* The caller frees `*bundle` in any case. */
SK_RESULT open_keys(JNIEnv *env, jbyteArray fields, sk_bundle **bundle);
