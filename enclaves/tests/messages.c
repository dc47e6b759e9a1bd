/* ZooKeeper's messages, built by hand. */
#include <stdarg.h>

#include "check.h"

sk_bytes message(const char *layout, ...) {
  sk_buffer *out = test_buffer();
  va_list values;
  va_start(values, layout);
  CHECK_OK(sk_buffer_append_u32(out, 0));
  for (; *layout; layout++) {
    if (*layout == 's' || *layout == 'x') {
      sk_bytes bytes = (*layout == 's' ? text : hex)(va_arg(values, const char *));
      CHECK_OK(sk_buffer_append_u32(out, (uint32_t)bytes.size));
      CHECK_OK(sk_buffer_append(out, bytes));
    } else if (*layout == 'b') {
      CHECK_OK(sk_buffer_append(out, hex(va_arg(values, int) ? "01" : "00")));
    } else {
      for (int word = 0; word < (*layout == 't' ? 17 : *layout == 'l' ? 2 : 1); word++) {
        bool given = *layout == 'i' || word == 13;
        CHECK_OK(sk_buffer_append_u32(out, given ? (uint32_t)va_arg(values, int) : 0));
      }
    }
  }
  va_end(values);
  sk_store_u32(out->data, (uint32_t)out->size - 4);
  return sk_buffer_from(out, 0);
}

sk_session connected(sk_bundle *bundle) {
  sk_session session = {0};
  sk_buffer *there = test_buffer();
  sk_buffer *back = test_buffer();
  sk_bytes request = message("ililsb", 0, 30000, "", 0);
  sk_bytes reply = message("iils", 0, 30000, "");
  CHECK_OK(sk_session_init(&session, hex("00000400000000055348413100"))); /* 1024, "SHA1" */
  CHECK_OK(sk_buffer_append(&session.from_client, request));
  CHECK_OK(sk_session_requests(&session, bundle, there));
  CHECK_OK(sk_buffer_append(&session.from_host, reply));
  CHECK_OK(sk_session_replies(&session, bundle, back));
  CHECK(holds(there, request) && holds(back, reply));
  return session;
}
