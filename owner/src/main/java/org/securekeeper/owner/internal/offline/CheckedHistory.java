package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Halt;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * A data folder of a verified deployment, which the ledger's own code has followed from its last
 * seal. Its tree is then one that some ledger of its era has had, or could have had. Only the
 * witnesses can say whether it is the one that clients saw.
 *
 * @param source gives the very data that was checked
 */
public record CheckedHistory(SourceFolder source, Checkpoint checkpoint, Backlog backlog) {
  /** Fills a tree that is still empty. */
  interface Loader {
    Database loadInto(VerifiedTree tree) throws IOException;
  }

  /** {@code era} is that of the folder's keys. */
  public static CheckedHistory of(
      SourceFolder source, Witnessing.Era era, OwnerState state, Secrets secrets)
      throws IOException {
    return of(source, source::loadInto, era, state, secrets);
  }

  /** The same for as much of the folder as {@code loader} reads. */
  static CheckedHistory of(
      SourceFolder source, Loader loader, Witnessing.Era era, OwnerState state, Secrets secrets)
      throws IOException {
    Seal start = era.seal();
    byte[] head = start.checkpoint().head();
    VerifiedTree tree =
        new VerifiedTree(
            start, () -> new OwnersLedger(state, secrets, era.keySet(), head), halt -> {});
    try (Bookkeeper books = tree.books()) {
      Database database = loader.loadInto(tree);
      books.restart(); // the ledger has followed the intents, and the tree the host's transactions
      Halt halt = books.halt();
      if (halt != null) {
        throw new DamagedFileException(
            "%s fails its check: %s. Take another replica's folder, or a backup. If you trust this one all the same, pass --unchecked."
                .formatted(source.folder(), halt));
      }
      // A host can leave a session out of ZooKeeper's own table, but not out of the ledger's.
      Map<Long, Integer> sessions = new HashMap<>(database.sessions());
      books.register().sessions().keySet().forEach(id -> sessions.putIfAbsent(id, 0));
      return new CheckedHistory(
          source.fixedTo(new Database(tree, sessions, database.zxid())),
          books.checkpoint(),
          books.backlog());
    }
  }

  /** Whether this history has all of the one that ends in {@code other}, as far as it can tell. */
  boolean contains(Checkpoint other) {
    return contains(other.size(), other.head());
  }

  /** The same for the history of {@code size} entries that ends in the head {@code last}. */
  public boolean contains(long size, byte[] last) {
    if (size < 0 || size > checkpoint.size()) {
      return false;
    }
    Backlog.Digests later = backlog.between(size, checkpoint.size());
    byte[] head = last;
    for (int at = 0; at < later.joined().length; at += Format.HASH_SIZE) {
      head = Checkpoint.nextHead(head, later.joined(), at);
    }
    return later.from() == size && Arrays.equals(head, checkpoint.head());
  }

  /**
   * Whether it has all that {@code majority} of the witnesses have, and so all that clients saw.
   */
  public boolean isLatest(List<Checkpoint> witnessed, int majority) {
    return witnessed.stream().filter(this::contains).count() >= majority;
  }

  /** In words, beside the longest of {@code witnessed}. */
  public String compare(List<Checkpoint> witnessed) {
    String own =
        "%s has a history of %,d entries up to zxid 0x%x"
            .formatted(source.folder(), checkpoint.size(), checkpoint.zxid());
    return witnessed.stream()
        .max(Comparator.comparingLong(Checkpoint::size))
        .map(
            theirs ->
                own
                    + ", and the witnesses one of %,d up to 0x%x"
                        .formatted(theirs.size(), theirs.zxid()))
        .orElse(own);
  }
}
