package org.securekeeper.jni;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;

/** An error that a working enclave reports, as enclaves/common/base/error.h names and words it. */
public final class Refusal extends IOException {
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

  /** Such as {@code INTEGRITY}. */
  public String name() {
    return name;
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this; // it comes from the enclave, not from here
  }
}
