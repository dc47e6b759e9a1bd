package org.securekeeper.host.internal.enclave;

import java.io.IOException;

/** A client cannot have an enclave now, because a limit is reached or the keys have yet to come. */
public final class NoEnclaveException extends IOException {
  public NoEnclaveException(String message) {
    super(message);
  }
}
