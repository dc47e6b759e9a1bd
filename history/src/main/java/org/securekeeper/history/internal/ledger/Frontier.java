package org.securekeeper.history.internal.ledger;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The right edge of a Merkle tree as in RFC 6962: the roots of its full subtrees, the smallest on
 * top. That is enough to add a leaf, and to give the root. It never changes, so many can share
 * their parts.
 */
public record Frontier(byte[] top, @Nullable Frontier rest) {
  public static final Frontier EMPTY = new Frontier(Sha256.of(new byte[0]), null);

  /** {@code size} is the number of leaves so far. */
  public Frontier adding(byte[] leafHash, long size) {
    byte[] merged = leafHash;
    Frontier below = this;
    for (long full = size; (full & 1) == 1; full >>>= 1) {
      merged = parent(below.top, merged);
      below = Objects.requireNonNull(below.rest);
    }
    return new Frontier(merged, below);
  }

  public byte[] root() {
    byte[] root = top;
    for (Frontier left = rest; left != null && left.rest != null; left = left.rest) {
      root = parent(left.top, root);
    }
    return root;
  }

  public static byte[] parent(byte[] left, byte[] right) {
    return Sha256.of(
        ByteBuffer.allocate(1 + left.length + right.length)
            .put((byte) 1)
            .put(left)
            .put(right)
            .array());
  }

  /** The largest subtree comes first. */
  public void writeTo(WireWriter out) {
    if (rest != null) {
      rest.writeTo(out);
      out.bytes(top);
    }
  }

  public static Frontier read(WireReader in, long size) throws MalformedMessageException {
    Frontier frontier = EMPTY;
    for (int i = 0; i < Long.bitCount(size); i++) {
      frontier = new Frontier(in.bytes(Format.HASH_SIZE), frontier);
    }
    return frontier;
  }
}
