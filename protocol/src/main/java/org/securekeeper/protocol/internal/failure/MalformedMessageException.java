package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** Bytes from the other side are cut short or misshapen. */
public final class MalformedMessageException extends IOException {
  public MalformedMessageException(String message) {
    super(message);
  }

  public MalformedMessageException(String message, Throwable cause) {
    super(message, cause);
  }
}
