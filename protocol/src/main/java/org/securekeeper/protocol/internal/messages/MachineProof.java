package org.securekeeper.protocol.internal.messages;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * Shows on which machine some enclaves run, where no hardware says so. The tag covers their claims,
 * so a stranger who passes the question on to the real machine cannot use the answer for enclaves
 * of their own.
 *
 * @param machine the machine's X25519 public key
 */
public record MachineProof(byte[] machine, byte[] tag) {
  public static final int POINT_SIZE = 32;

  private static final String PURPOSE = "SecureKeeper v1 machine proof";

  /** {@code agreed} is X25519 of the machine's key and the one that the owner asked with. */
  public static MachineProof of(byte[] machine, byte[] agreed, PerKind<Offer> offers) {
    WireWriter covered = new WireWriter().bytes(PURPOSE.getBytes(US_ASCII)).sized(machine);
    offers.inOrder().forEach(offer -> covered.sized(offer.claims()));
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(agreed, mac.getAlgorithm()));
      return new MachineProof(machine, mac.doFinal(covered.toBytes()));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has HMAC-SHA-256", e);
    }
  }

  /** The whole answer, with its length. */
  public byte[] encode() {
    return Messages.encode(Messages.OK, List.of(machine, tag));
  }

  /** Reads an answer that has lost its length. */
  public static MachineProof decode(byte[] answer)
      throws RefusedException, MalformedMessageException {
    List<byte[]> values = Messages.openAnswer(answer, 2);
    if (values.get(0).length != POINT_SIZE) {
      throw new RefusedException("its machine's key has the wrong size");
    }
    return new MachineProof(values.get(0), values.get(1));
  }
}
