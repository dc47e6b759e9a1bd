package org.securekeeper.client.internal.receipt;

import java.nio.ByteBuffer;

/** The bounds-checked reader of a receipt's binary parts. */
final class Fields {
  private final ByteBuffer bytes;
  private final String subject;

  /** Failures call the bytes {@code subject}, which starts their sentence. */
  Fields(byte[] bytes, String subject) {
    this(ByteBuffer.wrap(bytes), subject);
  }

  private Fields(ByteBuffer bytes, String subject) {
    this.bytes = bytes;
    this.subject = subject;
  }

  byte[] take(int count) throws MalformedException {
    require(count);
    byte[] taken = new byte[count];
    bytes.get(taken);
    return taken;
  }

  void skip(int count) throws MalformedException {
    require(count);
    bytes.position(bytes.position() + count);
  }

  int bigEndianInt() throws MalformedException {
    require(Integer.BYTES);
    return bytes.getInt();
  }

  int littleEndianInt() throws MalformedException {
    return Integer.reverseBytes(bigEndianInt());
  }

  long littleEndianLong() throws MalformedException {
    require(Long.BYTES);
    return Long.reverseBytes(bytes.getLong());
  }

  /** Takes a big-endian length, and that many bytes as a reader of their own. */
  Fields sized() throws MalformedException {
    int count = bigEndianInt();
    skip(count);
    return new Fields(bytes.slice(bytes.position() - count, count), subject);
  }

  byte[] rest() throws MalformedException {
    return take(remaining());
  }

  int remaining() {
    return bytes.remaining();
  }

  void expectOnlyZeros() throws MalformedException {
    while (bytes.hasRemaining()) {
      if (bytes.get() != 0) {
        throw malformed("its padding is not zero");
      }
    }
  }

  MalformedException malformed(String why) {
    return new MalformedException(subject + " is malformed: " + why + ".");
  }

  private void require(int count) throws MalformedException {
    if (count < 0 || count > bytes.remaining()) {
      throw malformed("it is cut short");
    }
  }
}
