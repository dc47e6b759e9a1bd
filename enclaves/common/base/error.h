/*
 * The one error convention: a function that can fail returns an sk_error, and its caller must look
 * at it. An error's text is a constant, so it can go to the host's log whatever caused it.
 */
#pragma once

#define SK_ERRORS(X)                                                                            \
  X(MEMORY, "the enclave is out of memory")                                                     \
  X(CRYPTO, "a cryptographic primitive failed")                                                 \
  X(PLATFORM, "the platform refused a key or a report")                                         \
  X(MALFORMED, "a message is truncated or misshapen")                                           \
  X(MISUSE, "the host called out of order, or with an unknown frame or handle")                 \
  X(NO_KEYS, "the enclave has no keys yet")                                                     \
  X(INTEGRITY, "a stored name or payload failed its check")                                     \
  X(UNKNOWN_KEY, "a payload is under a key that this replica has not been given")               \
  X(DENIED, "the owner's rules deny a request")                                                 \
  X(INVALID, "a name or quota value is not valid")                                              \
  X(UNSOLICITED, "the host sent a reply that no request is waiting for")                        \
  X(REQUEST_TOO_LONG, "a request is longer than jute.maxbuffer")                                \
  X(TOO_DEEP, "a new node would lie more than 1024 names deep")                                 \
  X(REPLY_TOO_LONG, "a reply is longer than 128 MiB")                                           \
  X(TOO_MANY_REQUESTS, "a client has more than 262144 operations in flight")                    \
  X(HOST_SUPER_DIGEST, "the owner does not let the host set superDigest, so it is ignored")     \
  X(SEALED_FOREIGN, "the keys were sealed on another machine or by another enclave")            \
  X(SEALED_MICROCODE, "the keys were sealed under another security version of the CPU")         \
  X(BUNDLE_FORMAT, "the bundle needs a newer enclave")                                          \
  X(BUNDLE_SIGNATURE, "the bundle is not signed by the owner")                                  \
  X(BUNDLE_DEPLOYMENT, "the bundle belongs to another deployment")                              \
  X(BUNDLE_SERIAL, "the bundle's serial is not higher than the one in force")                   \
  X(BUNDLE_KEYS, "the bundle goes back on the keys in force, so the owner's folder is behind")  \
  X(BUNDLE_REVOCATIONS, "the bundle lacks a revocation, so the owner's folder is behind")       \
  X(BUNDLE_SECRETS, "the bundle's secrets are not those that the owner signed")                 \
  X(STALE_CHALLENGE, "the bundle answers a challenge that is not the current one")              \
  X(REKEYED, "the owner has replaced all keys")                                                 \
  X(PEER_CLOSED, "the client closed the connection")                                            \
  X(PEER_ALERT, "the client sent a TLS alert; it may not trust the server certificate")         \
  X(TLS_VERSION, "the client offers neither TLS 1.2 nor TLS 1.3")                               \
  X(TLS_MISMATCH, "the client offers no cipher suite, curve or signature that the server has")  \
  X(TLS, "the client broke the TLS protocol")                                                   \
  X(CERTIFICATE_MISSING, "the client sent no certificate; it may have none from a client CA")   \
  X(CERTIFICATE_EXPIRED, "the client's certificate has expired, or a CA's above it has")        \
  X(CERTIFICATE_FUTURE, "the client's certificate is not valid yet, or a CA's above it")        \
  X(CERTIFICATE_REVOKED, "the client's certificate is revoked, or a CA's above it is")          \
  X(CERTIFICATE_FOREIGN, "the chain is broken, or is not from the owner's client CA")           \
  X(CERTIFICATE_USAGE, "the client's certificate is not meant for TLS clients")                 \
  X(CERTIFICATE_UNSUPPORTED, "a certificate's key must be RSA-2048 or more, P-256, 384 or 521") \
  X(CERTIFICATE_SIGNATURE, "a certificate must be signed by RSA or ECDSA with SHA-256 to 512")  \
  X(CERTIFICATE_MALFORMED, "a certificate cannot be read, or a chain is longer than 16 KiB")    \
  X(CERTIFICATE_EXTENSION, "a certificate has a critical extension that is unknown")            \
  X(CERTIFICATE_NAME, "a certificate has a name that a CA's name constraints do not allow")     \
  X(CERTIFICATE_POLICY, "the certificate policies of the client's chain cannot be met")         \
  X(CERTIFICATE_UNPROVEN, "the client did not prove that it has its certificate's key")         \
  X(BELOW_FLOOR, "the bundle is below the floor that the owner has set; run provision")         \
  X(UNLOGGED, "a read was under way when the policy came to log its path")                      \
  X(LIE_ANSWER, "the host sent a reply that its ledger has not vouched for")                    \
  X(LIE_FORK, "the host sent a reply from another incarnation of the ledger")                   \
  X(LIE_STALE, "the host sent a reply from before what the connection has seen")                \
  X(LIE_UNWITNESSED, "the host sent a reply that no majority of the witnesses has anchored")    \
  X(LIE_ORDER, "the host sent a reply ahead of an earlier one")                                 \
  X(LEDGER_SEAL, "the data is not what the ledger or the owner has sealed")                     \
  X(LEDGER_INTENT, "a write has an intent that no entry enclave of this era made")              \
  X(LEDGER_SESSION, "an intent belongs to a session or connection that has ended")              \
  X(LEDGER_ORDER, "a write is repeated, or comes out of its order")                             \
  X(LEDGER_EFFECT, "a transaction has an effect that its intent and the history do not allow")

#define SK_ERROR_CODE(name, text) SK_E_##name,
typedef enum { SK_OK = 0, SK_ERRORS(SK_ERROR_CODE) } sk_error;

#define SK_RESULT __attribute__((warn_unused_result)) sk_error

/* Returns the error of `call`, if it has one. */
#define SK_TRY(call)                              \
  do {                                            \
    sk_error failure_ = (call);                   \
    if (__builtin_expect(failure_ != SK_OK, 0)) { \
      return failure_;                            \
    }                                             \
  } while (0)

/* Returns `error` unless `condition` holds. */
#define SK_ENSURE(condition, error) SK_TRY((condition) ? SK_OK : (error))

/* For IPP, Mbed TLS and PSA, whose calls return 0 on success. */
#define SK_CRYPTO(call) SK_ENSURE((call) == 0, SK_E_CRYPTO)

/* Runs `function` on a local variable when it goes out of scope. */
#define SK_CLEANUP(function) __attribute__((cleanup(function)))

#define SK_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define SK_SWAP(a, b)           \
  do {                          \
    __typeof__(a) first_ = (a); \
    (a) = (b);                  \
    (b) = first_;               \
  } while (0)
