package org.securekeeper.protocol.internal;

import java.io.IOException;
import org.apache.jute.BinaryInputArchive;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * Lifts jute.maxbuffer for ZooKeeper's own code, so that any ciphertext fits. The value that the
 * operator gave goes to the entry enclave instead, where it limits plaintext.
 */
public final class MaxBuffer {
  private static final String MAX_BUFFER = "jute.maxbuffer";
  private static final String EXTRA_SIZE = "zookeeper.jute.maxbuffer.extrasize";
  private static final int STOCK_MAX_BUFFER = 0xfffff;

  /**
   * ZooKeeper reads any log entry, snapshot record or quorum packet up to twice this. It is as high
   * as can be, because no multiple of jute.maxbuffer is enough: the entry that closes a session
   * lists all its ephemerals.
   */
  private static final int RAISED = Integer.MAX_VALUE / 2;

  private MaxBuffer() {}

  /** The longest request that a client may send. */
  public static int plaintext() {
    return Integer.getInteger(MAX_BUFFER, STOCK_MAX_BUFFER);
  }

  /** Raises ZooKeeper's own limits, which it reads once, and puts the properties back. */
  public static void raise() throws IOException {
    String maxBuffer = System.setProperty(MAX_BUFFER, String.valueOf(RAISED));
    String extraSize = System.setProperty(EXTRA_SIZE, String.valueOf(RAISED));
    int inForce = BinaryInputArchive.maxBuffer;
    restore(MAX_BUFFER, maxBuffer);
    restore(EXTRA_SIZE, extraSize);
    if (inForce != RAISED) {
      throw new MachineException(
          "This process used ZooKeeper before SecureKeeper could raise its size limits."
              + " Call org.securekeeper.host.MaxBuffer.raise() first.");
    }
  }

  private static void restore(String name, @Nullable String value) {
    if (value == null) {
      System.clearProperty(name);
    } else {
      System.setProperty(name, value);
    }
  }
}
