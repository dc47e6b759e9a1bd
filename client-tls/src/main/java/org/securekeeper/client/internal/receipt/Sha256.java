package org.securekeeper.client.internal.receipt;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The one hash function of receipts. */
public final class Sha256 {
  static final int BYTES = 32;

  private Sha256() {}

  /** The hash of the parts, one after another. */
  public static byte[] of(byte[]... parts) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (byte[] part : parts) {
        digest.update(part);
      }
      return digest.digest();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256.", e);
    }
  }
}
