package org.securekeeper.jni;

import java.io.IOException;

/** An enclave could not be made, or is gone. Whatever state it had is lost. */
public final class EnclaveException extends IOException {
  public EnclaveException(String message) {
    super(message);
  }
}
