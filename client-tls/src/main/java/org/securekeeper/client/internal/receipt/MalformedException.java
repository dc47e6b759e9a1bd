package org.securekeeper.client.internal.receipt;

import java.io.IOException;

/** Input that does not have its format, or is over its limit. The message quotes no raw input. */
public final class MalformedException extends IOException {
  MalformedException(String message) {
    super(message);
  }
}
