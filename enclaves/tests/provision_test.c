/* The golden delivery, altered on its way or offered to another enclave. */
#include "bundles.h"

enum { MANIFEST, SIGNATURES, SENDER, SECRETS, PART_COUNT };

typedef struct {
  sk_challenge challenge;
  sk_bytes parts[PART_COUNT];
} offer;

static offer golden_offer(void) {
  offer made = {golden_challenge()};
  sk_bytes delivery = hex(GOLDEN_DELIVERY);
  for (int i = 0; i < PART_COUNT; i++) {
    CHECK_OK(sk_take_sized(&delivery, &made.parts[i]));
  }
  return made;
}

/* Clears the offer's challenge. */
static sk_error answer_to(offer made) {
  sk_buffer *delivery = test_buffer();
  for (int i = 0; i < PART_COUNT; i++) {
    CHECK_OK(sk_buffer_append_sized(delivery, made.parts[i]));
  }
  sk_error error = sk_provision_accept(&made.challenge, sk_buffer_from(delivery, 0), test_buffer());
  sk_challenge_clear(&made.challenge);
  return error;
}

static sk_bytes flipped(sk_bytes bytes, size_t at) {
  sk_buffer *copy = test_buffer();
  CHECK_OK(sk_buffer_append(copy, bytes));
  copy->data[at] ^= 1;
  return sk_buffer_from(copy, 0);
}

static sk_error with_flipped(int part, size_t at) {
  offer made = golden_offer();
  made.parts[part] = flipped(made.parts[part], at);
  return answer_to(made);
}

TEST(a_change_to_any_part_of_a_delivery_is_noticed) {
  const size_t in_the_serial = 100;
  CHECK_OK(answer_to(golden_offer()));
  CHECK(with_flipped(MANIFEST, in_the_serial) == SK_E_BUNDLE_SIGNATURE);
  CHECK(with_flipped(SIGNATURES, 0) == SK_E_BUNDLE_SIGNATURE);
  CHECK(with_flipped(SIGNATURES, 1) == SK_E_BUNDLE_SIGNATURE);
  CHECK(with_flipped(SENDER, 1) == SK_E_BUNDLE_SECRETS);
  CHECK(with_flipped(SECRETS, 0) == SK_E_BUNDLE_SECRETS);
}

TEST(an_owners_point_off_the_curve_verifies_nothing) {
  const size_t in_the_owners_point = 30;
  offer made = golden_offer();
  made.parts[MANIFEST] = flipped(made.parts[MANIFEST], in_the_owners_point);
  CHECK_OK(sk_deployment_of(made.parts[MANIFEST], made.challenge.deployment));
  CHECK(answer_to(made) == SK_E_BUNDLE_SIGNATURE);
}

TEST(a_signature_must_name_its_owner) {
  offer made = golden_offer();
  CHECK(sk_skip(&made.parts[SIGNATURES], hex("00")));
  CHECK(answer_to(made) == SK_E_BUNDLE_SIGNATURE);
}

TEST(a_delivery_counts_only_for_its_own_deployment_and_challenge) {
  offer made = golden_offer();
  made.challenge.deployment[0] ^= 1;
  CHECK(answer_to(made) == SK_E_BUNDLE_DEPLOYMENT);
  made = golden_offer();
  made.challenge.claims_hash[0] ^= 1;
  CHECK(answer_to(made) == SK_E_STALE_CHALLENGE);
  made = golden_offer();
  sk_challenge_clear(&made.challenge);
  CHECK(answer_to(made) == SK_E_STALE_CHALLENGE);
}

/* In a deployment whose owner set is `front`, and then the golden owner's point `count` times. */
static sk_error with_owners(const char *front, int count) {
  offer made = golden_offer();
  sk_buffer *owners = test_buffer();
  sk_bytes point;
  CHECK_OK(sk_field_get(made.parts[MANIFEST], SK_FIELD_OWNERS, 67, &point));
  CHECK(sk_skip(&point, hex("0101")));
  CHECK_OK(sk_buffer_append(owners, hex(front)));
  for (int i = 0; i < count; i++) {
    CHECK_OK(sk_buffer_append(owners, point));
  }
  made.parts[MANIFEST] = with_field(without_field(made.parts[MANIFEST], SK_FIELD_OWNERS),
                                    SK_FIELD_OWNERS, sk_buffer_from(owners, 0));
  CHECK_OK(sk_deployment_of(made.parts[MANIFEST], made.challenge.deployment));
  return answer_to(made);
}

TEST(any_owner_set_but_one_of_one_needs_a_newer_enclave) {
  CHECK(with_owners("0201", 1) == SK_E_BUNDLE_FORMAT);
  CHECK(with_owners("0101", 2) == SK_E_BUNDLE_FORMAT);
}
