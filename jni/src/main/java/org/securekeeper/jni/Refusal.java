package org.securekeeper.jni;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.securekeeper.protocol.EnclaveError;

/** A working enclave has turned something down, for the reason that {@link #error} names. */
public final class Refusal extends IOException {
  private static final Map<String, EnclaveError> ERRORS =
      Arrays.stream(EnclaveError.values())
          .collect(Collectors.toUnmodifiableMap(Enum::name, error -> error));

  private final String name;

  private Refusal(String name, String text) {
    super(text);
    this.name = name;
  }

  /** The error in a FAILED or NOTICE frame. */
  public static Refusal of(Frame frame) {
    return of(frame.body().toString(US_ASCII));
  }

  /** Native code calls this too. */
  static Refusal of(String body) {
    int colon = body.indexOf(": ");
    return new Refusal(body.substring(0, colon), body.substring(colon + 2));
  }

  public EnclaveError error() {
    return ERRORS.getOrDefault(name, EnclaveError.UNRECOGNIZED);
  }

  /** The error's name as the enclave gave it, such as {@code INTEGRITY}. */
  public String name() {
    return name;
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this; // it comes from the enclave, not from here
  }
}
