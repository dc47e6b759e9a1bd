package org.securekeeper.attest;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The fields that matter here of an {@code sgx_report_body_t}, and all its bytes. */
record Report(
    byte[] bytes,
    byte[] miscSelect,
    byte[] attributes,
    byte[] measurement,
    byte[] signer,
    int productId,
    int svn,
    byte[] data) {
  static final int SIZE = 384;
  static final int MEASUREMENT_SIZE = 32;
  static final int DATA_SIZE = 64;

  private static final int DEBUG_FLAG = 0x02;

  static Report read(Cursor in) throws AttestationException {
    byte[] bytes = in.take(SIZE);
    ByteBuffer numbers = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return new Report(
        bytes,
        /* miscSelect= */ Arrays.copyOfRange(bytes, 16, 20),
        /* attributes= */ Arrays.copyOfRange(bytes, 48, 64),
        /* measurement= */ Arrays.copyOfRange(bytes, 64, 96),
        /* signer= */ Arrays.copyOfRange(bytes, 128, 160),
        /* productId= */ Short.toUnsignedInt(numbers.getShort(256)),
        /* svn= */ Short.toUnsignedInt(numbers.getShort(258)),
        /* data= */ Arrays.copyOfRange(bytes, 320, SIZE));
  }

  /** Returns the report data that binds {@code content}: its SHA-256, then zeros. */
  static byte[] dataFor(byte[] content) {
    return Arrays.copyOf(Bytes.sha256(content), DATA_SIZE);
  }

  boolean debug() {
    return (attributes[0] & DEBUG_FLAG) != 0;
  }
}
