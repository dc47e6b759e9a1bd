package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a snapshot holds beside the tree, so that a new ledger can go on from it.
 *
 * @param zxid of the last transaction that the tree has, whether or not that was an entry
 * @param digests of the entries since {@code proof}
 */
record SavedHistory(
    long zxid,
    Seal seal,
    Map<Long, Register.Session> sessions,
    Backlog.Proof proof,
    byte[] digests,
    KeptPaths.Saved kept) {
  private static final byte[] MAGIC = "SKLEDGER".getBytes(US_ASCII);
  private static final int VERSION = 1;

  /** It is written only if there is anything to say of versions or of the archive. */
  private static final int VERSION_WITH_LISTS = 2;

  private static final int STATEMENTS_MAX = 16;

  static SavedHistory atStartOf(Seal era) {
    return new SavedHistory(
        0, era, Map.of(), new Backlog.Proof(0, List.of()), new byte[0], KeptPaths.Saved.NONE);
  }

  byte[] encode() {
    int version = kept.equals(KeptPaths.Saved.NONE) ? VERSION : VERSION_WITH_LISTS;
    WireWriter out = new WireWriter().bytes(MAGIC).u32(version).u64(zxid).bytes(seal.encode());
    out.u64(proof.size()).sized(WireWriter.join(proof.statements())).sized(digests);
    if (version == VERSION_WITH_LISTS) {
      kept.writeTo(out);
    }
    new TreeMap<>(sessions)
        .forEach((id, one) -> out.u64(id).u64(one.birth()).u64(one.opened()).u64(one.heard()));
    return out.toBytes();
  }

  static SavedHistory decode(byte @Nullable [] bytes) throws DamagedFileException {
    try {
      WireReader in = new WireReader(bytes == null ? new byte[0] : bytes);
      int version = Arrays.equals(in.bytes(MAGIC.length), MAGIC) ? in.u32() : 0;
      if (version != VERSION && version != VERSION_WITH_LISTS) {
        throw new DamagedFileException(
            "the snapshot's history is damaged, or has a format that needs a newer release");
      }
      long zxid = in.u64();
      Seal seal = Seal.read(in);
      var proof = new Backlog.Proof(in.u64(), WireReader.split(in.sized(), STATEMENTS_MAX));
      byte[] digests = in.sized();
      KeptPaths.Saved kept = version == VERSION ? KeptPaths.Saved.NONE : KeptPaths.Saved.read(in);
      Map<Long, Register.Session> sessions = new HashMap<>();
      while (in.hasMore()) {
        sessions.put(in.u64(), new Register.Session(in.u64(), in.u64(), in.u64()));
      }
      if (proof.size() < 0
          || digests.length % Format.HASH_SIZE != 0
          || proof.size() + digests.length / Format.HASH_SIZE != seal.checkpoint().size()) {
        throw new MalformedMessageException("it lacks the digest of an entry");
      }
      return new SavedHistory(zxid, seal, sessions, proof, digests, kept);
    } catch (MalformedMessageException e) {
      throw new DamagedFileException("the snapshot's history is damaged: " + e.getMessage(), e);
    }
  }
}
