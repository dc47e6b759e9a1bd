package org.securekeeper.protocol.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.InputArchive;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * Lifts jute.maxbuffer for ZooKeeper's own code, so that any ciphertext fits. The value that the
 * operator gave goes to the entry enclave instead, where it limits plaintext.
 */
public final class MaxBuffer {
  private static final int STOCK_MAX_BUFFER = 0xfffff;
  private static final String READER = "/META-INF/jute/org/apache/jute/BinaryInputArchive.class";

  private MaxBuffer() {}

  /** The longest request that a client may send. */
  public static int plaintext() {
    return Integer.getInteger("jute.maxbuffer", STOCK_MAX_BUFFER);
  }

  /**
   * Puts a {@link GradualArchive} in the place of Jute's reader. Defining the class works whatever
   * the order of the jars is, but only before the JVM has loaded Jute's own.
   */
  public static void raise() throws IOException {
    Throwable refusal = null;
    try (InputStream reader = MaxBuffer.class.getResourceAsStream(READER)) {
      MethodHandles.privateLookupIn(InputArchive.class, MethodHandles.lookup())
          .defineClass(reader.readAllBytes());
    } catch (LinkageError | IllegalAccessException e) {
      refusal = e; // also when an earlier call has defined it
    }
    if (!GradualArchive.class.isAssignableFrom(BinaryInputArchive.class)) {
      throw new MachineException(
          "This process used ZooKeeper before SecureKeeper could raise its size limits."
              + " Call org.securekeeper.host.MaxBuffer.raise() first.",
          refusal);
    }
  }
}
