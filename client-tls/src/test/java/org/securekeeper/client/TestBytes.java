package org.securekeeper.client;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** Encodings for building receipts. They share no code with the verifier. */
final class TestBytes {
  private TestBytes() {}

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      joined.writeBytes(part);
    }
    return joined.toByteArray();
  }

  static byte[] be32(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  static byte[] le32(int value) {
    return be32(Integer.reverseBytes(value));
  }

  static byte[] le64(long value) {
    return ByteBuffer.allocate(8).putLong(Long.reverseBytes(value)).array();
  }

  static byte[] sized(byte[]... parts) {
    byte[] value = join(parts);
    return join(be32(value.length), value);
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  static byte[] sha256(byte[]... parts) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(join(parts));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
