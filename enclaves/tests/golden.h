/*
 * Stored format 1 under the counting bytes that fixture.c uses as keys. These values were computed
 * from docs/stored-format.md with Python's cryptography package, not with the code under test.
 * They must never change.
 */
#pragma once

#define GOLDEN_APP "v-K8NlzPyo-w64tlfz3FH6QjRBHgRB_waMevKHNg8ns"
#define GOLDEN_CHILD "jWuT3JcxmrTAhmbID06PQZD4Wmi610tEzii5thwhF-EP-BMlHGxmOSZdTd5ziPWH"
#define GOLDEN_UNDER_ZOOKEEPER "VaQ059BYUdp4tliiU5RCtX-sSHQZUAb7YdDE82r9Ry0"
#define GOLDEN_PENDING "WS7kwqkrJ6Lle22tQXHwzeQoedLWkUFcriBavrs8kgQ"
#define GOLDEN_NUMBERED "IIY89GcWlRmEmCdOXpZ_e-2dF7zZHJO5cJaO4-tXdhU"
#define GOLDEN_USER "ldQsaeuD7SZiDnWaQR8f4flpy33YnwVRfodO2FEPor0"
#define GOLDEN_USER_HASH "Xw7aimwzq0T_UR6FLOEa48SG0ahS2XB4tKQAB1zl-kAJD4_KfITjL4BJPr-gUlUq"
#define GOLDEN_DATA                                                                                \
  "0100000000000007000102030405060708090a0b0c0d0e0f1011121314151617073960d93c92988e89f79bc9326a12" \
  "291832c25066bf"
#define GOLDEN_NULL_DATA                                                                           \
  "0101000000000007000102030405060708090a0b0c0d0e0f10111213141516172e1d31bc68905dbecf0d97fa306595" \
  "e8"
#define GOLDEN_EMPTY_DATA                                                                          \
  "0100000000000007000102030405060708090a0b0c0d0e0f10111213141516170d9cc39b98f44bb7d0ae7f5f7ee002" \
  "50"
#define GOLDEN_MIRROR_DATA                                                                         \
  "0100000000000007000102030405060708090a0b0c0d0e0f1011121314151617073960d93c9297be662928a877b71e" \
  "a2764a08d0afe2"
#define GOLDEN_PENDING_DATA                                                                        \
  "0102000000000007000102030405060708090a0b0c0d0e0f1011121314151617073960d93c92aff6698bec9ced1d2b" \
  "13981eaa2e0fa1"
#define GOLDEN_NUMBERED_DATA                                                                       \
  "01000000000000072bb08a5fedf8bdef75d7cd7847cd7e20f3501cf68804bca798fb320ca8a88ca96d5507e8734a77" \
  "5be5ffb4a01d93"
#define GOLDEN_SEALED_BUNDLE                                                                       \
  "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e" \
  "2f303132333435363738393a3b3c3d3e3fc3ff8453c3ab557231b3a69d92baa0ffefeb6bf40941fde879c943de4df5" \
  "fd937363ad9e68eda12bfbdc394cabefbe1de071ce6061e1e26de126de43a5e18eaec8601c55a015d59e2da22a3e46" \
  "d423deaa433e2fc36e68797142511eca5578d480513457bf5faa7862f65b192ca59fd686fc607e905d3143a25109b2" \
  "f85aecf6905176d395d86c6705178dc776aedf2ba1c9548596e6ad82b6b3d2d21904d3bcbe99e531aff22a849b6d6e" \
  "8b06e4b7b34e8a8d25ad8144179da70c3d28a14ff9e414b7b90cddf2945674b1bf86c572d8f8fcc49d582a4aeecb99" \
  "1948a6a6c22aa33763674ad624ad007279987e3de47a041c44dcf6fc5c2916b67a4f0d5cf51cd7eff4f48f802b926b" \
  "fda118815edc362f9d24d94f8e86ee90434b7fe6685b7f01f07fc73d1c549a"
