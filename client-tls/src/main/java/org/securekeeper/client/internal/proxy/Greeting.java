package org.securekeeper.client.internal.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.apache.zookeeper.server.command.FourLetterCommands;

/**
 * The first message on a connection: a request to connect, or a four-letter word. The proxy holds
 * it until a replica answers, so that it can offer it to one replica after another.
 */
record Greeting(byte[] bytes) {
  /** A word that changes nothing, and that a replica answers even if it is not allowed. */
  static final Greeting PROBE = new Greeting("ruok".getBytes(US_ASCII));

  private static final int TLS_HANDSHAKE = 0x16;

  /** Of a request to connect: after its length, the protocol's version and the last zxid. */
  private static final int TIMEOUT_OFFSET = 16;

  private static final int REQUEST_MIN = 28;
  private static final int REQUEST_MAX = 1024;
  private static final int PATIENCE_MIN_MILLIS = 1_000;
  private static final int PATIENCE_MAX_MILLIS = 10_000;

  /** Reads no further than the message goes. */
  static Greeting read(InputStream client) throws IOException {
    DataInputStream input = new DataInputStream(client);
    int first = input.readInt();
    byte[] bytes = new byte[Integer.BYTES + sizeAfter(first)];
    ByteBuffer.wrap(bytes).putInt(first);
    input.readFully(bytes, Integer.BYTES, bytes.length - Integer.BYTES);
    return new Greeting(bytes);
  }

  private static int sizeAfter(int first) throws ProtocolException {
    if (FourLetterCommands.isKnown(first)) {
      return first == FourLetterCommands.setTraceMaskCmd ? Long.BYTES : 0;
    }
    if (first >>> 24 == TLS_HANDSHAKE) {
      throw new ProtocolException("it speaks TLS, so it can connect to the replicas themselves");
    }
    if (first < REQUEST_MIN || first > REQUEST_MAX) {
      throw new ProtocolException("it does not speak ZooKeeper's protocol");
    }
    return first;
  }

  boolean isWord() {
    return bytes[0] != 0;
  }

  /** How long to wait for one of several replicas: its share of the session timeout, as stock. */
  int patienceMillis(int replicas) {
    int total = isWord() ? PATIENCE_MAX_MILLIS : ByteBuffer.wrap(bytes).getInt(TIMEOUT_OFFSET);
    return Math.max(PATIENCE_MIN_MILLIS, Math.min(PATIENCE_MAX_MILLIS, total / replicas));
  }
}
