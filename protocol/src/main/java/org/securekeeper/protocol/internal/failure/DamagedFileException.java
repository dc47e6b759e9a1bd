package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** A file that SecureKeeper or ZooKeeper wrote is damaged, or has a format of a later release. */
public final class DamagedFileException extends IOException {
  public DamagedFileException(String message) {
    super(message);
  }

  public DamagedFileException(String message, Throwable cause) {
    super(message, cause);
  }
}
