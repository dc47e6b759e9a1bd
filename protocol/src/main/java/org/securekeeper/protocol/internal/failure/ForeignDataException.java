package org.securekeeper.protocol.internal.failure;

import java.io.IOException;

/** Data or keys belong to another deployment, to another key set, or to plain ZooKeeper. */
public final class ForeignDataException extends IOException {
  public ForeignDataException(String message) {
    super(message);
  }
}
