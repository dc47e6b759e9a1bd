package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** This machine or installation lacks something: a file, a port, a permission or a CPU feature. */
public final class MachineException extends IOException {
  public MachineException(String message) {
    super(message);
  }

  public MachineException(String message, Throwable cause) {
    super(message, cause);
  }
}
