#include "fields.h"

bool sk_field_next(sk_bytes *fields, uint32_t tag, sk_bytes *value) {
  for (uint32_t found; sk_take_field(fields, &found, value) == SK_OK;) {
    if ((found & ~SK_MUST_UNDERSTAND) == tag) {
      return true;
    }
  }
  return false;
}

sk_error sk_field_get(sk_bytes fields, uint32_t tag, size_t size, sk_bytes *value) {
  return sk_field_next(&fields, tag, value) && value->size == size ? SK_OK : SK_E_MALFORMED;
}

bool sk_field_find(sk_bytes *fields, uint32_t tag, sk_bytes value) {
  for (sk_bytes found; sk_field_next(fields, tag, &found);) {
    if (sk_equal(found, value)) {
      return true;
    }
  }
  return false;
}

bool sk_field_has(sk_bytes fields, uint32_t tag, sk_bytes value) {
  return sk_field_find(&fields, tag, value);
}
