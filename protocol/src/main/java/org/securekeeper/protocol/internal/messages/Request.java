package org.securekeeper.protocol.internal.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** What the owner can ask of a replica. */
public sealed interface Request {
  /** Asks for a {@link StatusReport}. */
  record Status() implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.STATUS, List.of());
    }
  }

  /**
   * Asks for the {@link Occupancy}. It is a status request with a second word, which earlier
   * releases ignore. For a verb that they do not know, they would log a warning at every poll.
   */
  record CountClients() implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.STATUS, List.of(Messages.OCCUPANCY.getBytes(UTF_8)));
    }
  }

  /** Asks for a {@link Recollection}. Release 1 refuses it. */
  record Recall() implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.RECALL, List.of());
    }
  }

  /** Asks each kind of enclave for an {@link Offer} that is bound to this fresh nonce. */
  record Challenge(byte[] deployment, byte[] nonce) implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.CHALLENGE, List.of(deployment, nonce));
    }
  }

  /**
   * Asks for a {@link MachineProof} of the last offers on this connection. Release 1 refuses it.
   *
   * @param point a fresh X25519 public key
   */
  record Identify(byte[] point) implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.IDENTIFY, List.of(point));
    }
  }

  /** Hands a bundle to each enclave that answered the last challenge on this connection. */
  record Install(PerKind<byte[]> bundles) implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.INSTALL, bundles.inOrder());
    }
  }

  /** Asks a replica of a verified deployment for a {@link HistoryReport}. */
  record DescribeHistory() implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.HISTORY, List.of());
    }
  }

  /**
   * Has a replica commit the owner's intent to raise the floor. A ledger halts on a false one, so
   * the owner also signs it, for the host to check.
   */
  record RaiseFloor(byte[] intent, byte[] signature) implements Request {
    /** What the signature is over. {@code era} is the head that the era started from. */
    public static byte[] signed(byte[] era, byte[] intent) {
      byte[] purpose = "SecureKeeper v1 floor".getBytes(UTF_8);
      return new WireWriter().bytes(purpose).bytes(era).bytes(intent).toBytes();
    }

    @Override
    public byte[] encode() {
      return Messages.encode(Messages.FLOOR, List.of(intent, signature));
    }
  }

  /**
   * Has a replica commit the owner's intent to forget old versions, and answer once it has. It is
   * signed as a {@link RaiseFloor} is.
   */
  record Forget(byte[] intent, byte[] signature) implements Request {
    @Override
    public byte[] encode() {
      return Messages.encode(Messages.FORGET, List.of(intent, signature));
    }
  }

  /**
   * Another replica asks for the last of the archive's entries after {@code from} up to {@code to}.
   *
   * @param proof that it is a replica
   */
  record ReadArchive(long from, long to, byte[] proof) implements Request {
    /** {@code pass} is the secret that ledgers tell their hosts. */
    public static ReadArchive of(long from, long to, byte[] pass) {
      return new ReadArchive(
          from, to, Sha256.of(new WireWriter().bytes(pass).u64(from).u64(to).toBytes()));
    }

    @Override
    public byte[] encode() {
      return Messages.encode(
          Messages.ARCHIVE, List.of(new WireWriter().u64(from).u64(to).bytes(proof).toBytes()));
    }
  }

  /** The whole message, with its length. */
  byte[] encode();

  /** Reads a message that has lost its length. */
  static Request decode(byte[] message) throws MalformedMessageException {
    List<byte[]> values = Messages.values(message);
    String verb = Messages.verb(values);
    if (verb.equals(Messages.STATUS)) {
      String subject = Messages.verb(values.subList(1, values.size()));
      return subject.equals(Messages.OCCUPANCY) ? new CountClients() : new Status();
    }
    if (verb.equals(Messages.HISTORY)) {
      return new DescribeHistory();
    }
    if (verb.equals(Messages.FLOOR) && values.size() == 3) {
      return new RaiseFloor(values.get(1), values.get(2));
    }
    if (verb.equals(Messages.FORGET) && values.size() == 3) {
      return new Forget(values.get(1), values.get(2));
    }
    if (verb.equals(Messages.ARCHIVE) && values.size() == 2) {
      WireReader in = new WireReader(values.get(1));
      return new ReadArchive(in.u64(), in.u64(), in.rest());
    }
    if (verb.equals(Messages.RECALL)) {
      return new Recall();
    }
    if (verb.equals(Messages.IDENTIFY)
        && values.size() == 2
        && values.get(1).length == MachineProof.POINT_SIZE) {
      return new Identify(values.get(1));
    }
    if (verb.equals(Messages.CHALLENGE) && values.size() == 3) {
      return new Challenge(values.get(1), values.get(2));
    }
    if (verb.equals(Messages.INSTALL) && values.size() == 1 + PerKind.COUNT) {
      return new Install(new PerKind<>(values.subList(1, values.size())));
    }
    throw new MalformedMessageException("the request is not one of the provisioning protocol");
  }
}
