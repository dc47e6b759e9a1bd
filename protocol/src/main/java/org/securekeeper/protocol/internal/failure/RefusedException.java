package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** A replica has understood a request and turned it down, so asking again will not help. */
public final class RefusedException extends IOException {
  public RefusedException(String message) {
    super(message);
  }
}
