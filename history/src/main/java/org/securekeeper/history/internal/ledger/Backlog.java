package org.securekeeper.history.internal.ledger;

import java.util.Arrays;
import java.util.List;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a witness may still need of a history: the last proof that a majority had some point, and
 * the digest of each entry since. Any thread may use it.
 */
public final class Backlog {
  /** Kept from before the proof, so that a witness which is a little slow can follow entries. */
  private static final int SPARE = 1 << 15;

  /** The statements of a majority of the witnesses, the shortest of which is at {@code size}. */
  public record Proof(long size, List<byte[]> statements) {}

  /** The digests of the entries after the point {@code from}. */
  public record Digests(long from, byte[] joined) {
    public long to() {
      return from + joined.length / Format.HASH_SIZE;
    }
  }

  private Proof proof;
  private long from;
  private byte[] digests;
  private int length;

  Backlog(Proof proof, byte[] digestsSince) {
    this.proof = proof;
    this.from = proof.size;
    this.digests = digestsSince.clone();
    this.length = digests.length;
  }

  synchronized void add(byte[] digest) {
    if (length == digests.length) {
      int dropped = (int) Math.max(0, proof.size - SPARE - from) * Format.HASH_SIZE;
      length -= dropped;
      from += dropped / Format.HASH_SIZE;
      digests = Arrays.copyOfRange(digests, dropped, dropped + 2 * (length + Format.HASH_SIZE));
    }
    System.arraycopy(digest, 0, digests, length, Format.HASH_SIZE);
    length += Format.HASH_SIZE;
  }

  public synchronized Proof proof() {
    return proof;
  }

  public synchronized void prove(Proof newer) {
    proof = newer.size > proof.size ? newer : proof;
  }

  /** How many entries have come since the proof. */
  public synchronized long unproved() {
    return from + length / Format.HASH_SIZE - proof.size;
  }

  /** Those up to {@code size} that a holder of {@code has} lacks; or, if gone, since the proof. */
  public synchronized Digests between(long has, long size) {
    long start = Math.min(size, has >= from ? has : proof.size);
    return new Digests(
        start, start == size ? new byte[0] : Arrays.copyOfRange(digests, at(start), at(size)));
  }

  /** The whole history so far, as the proof and the digests since give it. */
  synchronized Point point(byte[] eraHead) throws MalformedMessageException {
    Point point = proof.size == 0 ? new Point(0, eraHead, Frontier.EMPTY) : proved();
    for (int at = at(proof.size); at < length; at += Format.HASH_SIZE) {
      point = point.next(digests, at);
    }
    return point;
  }

  private Point proved() throws MalformedMessageException {
    for (byte[] statement : proof.statements) {
      WireReader in = new WireReader(statement);
      in.bytes(Format.BLOCK_SIZE + Integer.BYTES); // its MAC, and whose it is
      Tip tip = Tip.read(in);
      if (tip.size() == proof.size) {
        return Point.of(tip);
      }
    }
    throw new MalformedMessageException("no witness's statement has the history's Merkle tree");
  }

  private int at(long point) {
    return (int) (point - from) * Format.HASH_SIZE;
  }
}
