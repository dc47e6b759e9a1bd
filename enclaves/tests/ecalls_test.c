/* Ecalls at a time, or with a pointer, that the bridge would never use. */
#include "ecalls.h"

TEST(an_enclave_starts_once_and_serves_nothing_before) {
  sk_enclave *root = started_enclave();
  size_t ready;
  CHECK(ecall_start(0) == SK_E_MISUSE);
  CHECK_OK(ecall_exchange(NULL, 0, NULL, 0, &ready));
  root->started = false;
  CHECK(ecall_exchange(NULL, 0, NULL, 0, &ready) == SK_E_MISUSE);
}

TEST(no_ecall_enters_while_another_is_inside) {
  sk_enclave *root = started_enclave();
  size_t ready;
  root->busy = true;
  CHECK(ecall_exchange(NULL, 0, NULL, 0, &ready) == SK_E_MISUSE);
  root->started = false;
  CHECK(ecall_start(0) == SK_E_MISUSE);
}

TEST(a_null_pointer_is_refused_whatever_size_comes_with_it) {
  size_t ready;
  started_enclave();
  CHECK(ecall_exchange(NULL, 1, NULL, 0, &ready) == SK_E_MISUSE);
  CHECK(ecall_exchange(NULL, 0, NULL, 1, &ready) == SK_E_MISUSE);
  CHECK(ecall_exchange(NULL, 0, NULL, 0, NULL) == SK_E_MISUSE);
}
