package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** A replica or a witness does not answer, and may do so later. */
public final class UnreachableException extends IOException {
  public UnreachableException(String message, Throwable cause) {
    super(message, cause);
  }
}
