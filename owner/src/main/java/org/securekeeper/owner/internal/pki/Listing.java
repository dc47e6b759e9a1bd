package org.securekeeper.owner.internal.pki;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bouncycastle.util.BigIntegers;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What one CRL says, once its signature has been checked.
 *
 * @param issuer the CA's name
 * @param issuerKey its SubjectPublicKeyInfo
 * @param scope its issuing distribution point; empty if it covers all that the CA has issued
 * @param issued in seconds since 1970
 * @param due when the CA has promised the next one; 0 if it has not
 * @param marks the {@linkplain #mark mark} of each revoked certificate, in order
 */
public record Listing(
    String issuer, byte[] issuerKey, byte[] scope, long issued, long due, byte[] marks) {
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

  /** Whether one of the two replaces the other. A CA's CRLs for other scopes stand beside it. */
  boolean isEditionOf(Listing other) {
    return Arrays.equals(issuerKey, other.issuerKey) && Arrays.equals(scope, other.scope);
  }

  /** The newest edition of each. Of two from the same second, the entries of both count. */
  static List<Listing> newest(List<Listing> some, List<Listing> others) {
    List<Listing> all = new ArrayList<>(some);
    for (Listing other : others) {
      Listing rival = all.stream().filter(other::isEditionOf).findAny().orElse(null);
      if (rival == null) {
        all.add(other);
      } else if (rival.issued <= other.issued) {
        all.set(all.indexOf(rival), rival.issued < other.issued ? other : other.joining(rival));
      }
    }
    return all;
  }

  private Listing joining(Listing other) {
    Set<Long> both = revoked();
    both.addAll(other.revoked());
    return new Listing(issuer, issuerKey, scope, issued, due, pack(both));
  }
}
