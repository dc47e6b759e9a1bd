package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;

/** No SecureKeeper replica answers at an address. One may later. */
public final class UnreachableException extends IOException {
  UnreachableException(String message, Throwable cause) {
    super(message, cause);
  }
}
