package org.securekeeper.owner.internal.witness;

import java.security.MessageDigest;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** One witness's word to the others that its history contains {@code tip}. */
record Statement(int witness, Tip tip) {
  /** No enclave makes a MAC for this purpose. */
  private static final int PURPOSE = 128;

  byte[] seal(byte[] key) {
    byte[] body = tip.writeTo(new WireWriter().u32(witness)).toBytes();
    return new WireWriter().bytes(macOf(body, key)).bytes(body).toBytes();
  }

  /** Empty unless a witness of the term with this key has made it. */
  static Optional<Statement> open(byte[] sealed, byte[] key) {
    try {
      WireReader whole = new WireReader(sealed);
      byte[] mac = whole.bytes(Format.BLOCK_SIZE);
      byte[] body = whole.rest();
      WireReader in = new WireReader(body);
      return MessageDigest.isEqual(mac, macOf(body, key))
          ? Optional.of(new Statement(in.u32(), Tip.read(in)))
          : Optional.empty();
    } catch (MalformedMessageException notOurs) {
      return Optional.empty();
    }
  }

  private static byte[] macOf(byte[] body, byte[] key) {
    return Crypto.chain(key, Sha256.of(body), PURPOSE);
  }

  /**
   * A tip that is in the history for good, if a majority of {@code count} witnesses have anchored
   * one incarnation. They all contain the shortest of their tips.
   */
  static Optional<Tip> proved(List<Statement> statements, int count) {
    return statements.stream()
        .filter(candidate -> candidate.backers(statements) > count / 2)
        .map(Statement::tip)
        .max(Comparator.comparingLong(Tip::size));
  }

  private long backers(List<Statement> statements) {
    UUID incarnation = tip.checkpoint().incarnation();
    return statements.stream()
        .filter(other -> other.tip.checkpoint().incarnation().equals(incarnation))
        .filter(other -> other.tip.size() >= tip.size())
        .map(Statement::witness)
        .distinct()
        .count();
  }
}
