package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** Something that the user gave cannot be used: an argument, a setting or a file. */
public class BadInputException extends IOException {
  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
