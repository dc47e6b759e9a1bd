package org.securekeeper.host;

import java.io.IOException;

/** For a program that embeds the server, and uses ZooKeeper's classes before the server starts. */
public final class MaxBuffer {
  private MaxBuffer() {}

  /**
   * Raises ZooKeeper's size limits to fit ciphertext. ZooKeeper reads them once, so call this
   * before anything else of ZooKeeper's. {@code jute.maxbuffer} goes on limiting the clients'
   * plaintext.
   *
   * @throws IOException if it is too late
   */
  public static void raise() throws IOException {
    org.securekeeper.protocol.internal.MaxBuffer.raise();
  }
}
