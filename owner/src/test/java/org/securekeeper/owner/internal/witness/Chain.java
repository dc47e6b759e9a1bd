package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.UUID;
import java.util.stream.Stream;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.MacPurpose;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/** The checkpoints that one incarnation of a ledger would give. Each step returns a longer one. */
record Chain(byte[] key, Checkpoint checkpoint, byte[] digests) {
  static Chain from(Checkpoint first, byte[] key) {
    return new Chain(key, first, new byte[0]).reloaded();
  }

  /** Another incarnation, with the same history. */
  Chain reloaded() {
    Checkpoint was = checkpoint;
    return new Chain(
        key,
        new Checkpoint(UUID.randomUUID(), was.size(), was.floor(), was.zxid(), was.head()),
        digests);
  }

  /** As a replica has it in another term. */
  Chain under(byte[] otherKey) {
    return new Chain(otherKey, checkpoint, digests);
  }

  /** One entry for each letter. An F raises the floor. */
  Chain then(String entries) {
    WireWriter all = new WireWriter().bytes(digests);
    Checkpoint last = checkpoint;
    for (byte entry : entries.getBytes(US_ASCII)) {
      byte[] digest = Sha256.of(new byte[] {entry});
      all.bytes(digest);
      last =
          new Checkpoint(
              last.incarnation(),
              last.size() + 1,
              last.floor() + (entry == 'F' ? 1 : 0),
              last.zxid() + 1,
              Checkpoint.nextHead(last.head(), digest, 0));
    }
    return new Chain(key, last, all.toBytes());
  }

  /** With the digests after the point {@code from}, and the statements of {@code shown}. */
  Submission since(int from, Ruling... shown) {
    return new Submission(
        checkpoint,
        Crypto.chain(key, checkpoint.encode(), MacPurpose.CHECKPOINT),
        new Backlog.Digests(
            from, Arrays.copyOfRange(digests, from * Format.HASH_SIZE, digests.length)),
        Stream.of(shown).map(Ruling::statement).toList());
  }
}
