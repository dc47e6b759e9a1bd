package org.securekeeper.owner.internal.pki;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.bouncycastle.util.BigIntegers;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What one CA's CRL says, once its signature has been checked.
 *
 * @param issuer the CA's name
 * @param issuerKey its SubjectPublicKeyInfo
 * @param issued in seconds since 1970
 * @param due when the CA has promised the next one; 0 if it has not
 * @param marks the {@linkplain #mark mark} of each revoked certificate, in order
 */
public record Listing(String issuer, byte[] issuerKey, long issued, long due, byte[] marks) {
  /** The start of a hash. A chance match would refuse a good client, and never admit a bad one. */
  public static long mark(byte[] issuerKey, BigInteger serial) {
    byte[] digits =
        serial.signum() > 0
            ? BigIntegers.asUnsignedByteArray(serial)
            : serial.signum() < 0 ? serial.toByteArray() : new byte[0];
    return ByteBuffer.wrap(Sha256.of(new WireWriter().bytes(issuerKey).bytes(digits).toBytes()))
        .getLong();
  }

  public static byte[] pack(Collection<Long> marks) {
    ByteBuffer packed = ByteBuffer.allocate(marks.size() * Format.SERIAL_MARK_SIZE);
    marks.stream().sorted().forEach(packed::putLong);
    return packed.array();
  }

  public Set<Long> revoked() {
    Set<Long> all = new HashSet<>();
    for (ByteBuffer packed = ByteBuffer.wrap(marks); packed.hasRemaining(); ) {
      all.add(packed.getLong());
    }
    return all;
  }

  boolean isOfSameCa(Listing other) {
    return Arrays.equals(issuerKey, other.issuerKey);
  }
}
