package org.securekeeper.protocol.internal.failure;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** This machine or installation lacks something: a file, a port, a permission or a CPU feature. */
public final class MachineException extends IOException {
  public MachineException(String message) {
    super(message);
  }

  public MachineException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
