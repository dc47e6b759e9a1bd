/* Any bytes as a policy table and a path. Whoever has a right on a node may see it. */
#include "fuzzer.h"

void fuzz(sk_bytes input) {
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  SK_CLEANUP(sk_client_free) sk_client client = {0};
  uint8_t choice = fuzz_byte(&input);
  sk_bytes path;
  sk_node node;
  sk_take_until(&input, '\n', &path);
  if (sk_policy_init(&policy, input, 1000) != SK_OK) {
    return;
  }
  CHECK_OK(sk_buffer_append(&client.facts, hex("000000650000000161"))); /* CN=a */
  CHECK_OK(sk_client_bind(&client, &policy));
  CHECK_OK(sk_path_encrypt(&fuzz_bundle()->keys, path, choice & 1, test_buffer(), &node));
  bool seen =
      sk_policy_decide(&policy, &client, &node, path, (sk_demand){SK_RIGHT_SEE}) != SK_DENIED;
  for (uint32_t right = SK_RIGHT_READ; right <= SK_RIGHT_ADMIN; right *= 2) {
    sk_demand demand = {right, choice >> 3, choice & 2, choice & 4};
    CHECK(seen || sk_policy_decide(&policy, &client, &node, path, demand) == SK_DENIED);
  }
}

/* Line 1 gives every right, here and below, under a group, a size, a version, a mode and a time. */
#define RULE                                                                 \
  "000000010000013f00000058000000020000005000000003000000080000000000000000" \
  "0000000400000008000000000000001000000006000000080000000000000000"         \
  "0000000700000008000000000000000000000008000000080000000000000001"

void fuzz_seeds(void (*add)(sk_bytes)) {
  sk_bytes table = message("ixsiissiixsiix", 3, "00000009000000650000000161", "", 1, 1, "", "app",
                           0, 0, RULE, "a*b*", 0, 0, RULE);
  table = (sk_bytes){table.data + 4, table.size - 4};
  SK_CLEANUP(sk_policy_free) sk_policy policy = {0};
  CHECK_OK(sk_policy_init(&policy, table, 0));
  add(joined(text("0/app/x\n"), table));
  add(joined(text("1/aab-\n"), table));
  add(joined(text("0/zookeeper/quota/app/zookeeper_limits\n"), table));
}
