package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A migration out of an era, into one, or both. The witnesses of the old era are retired only when
 * the new folder has been written and compared, and the new era exists only once they are.
 *
 * @param old the era that ends; null if the data was not verified, or no replica has had its keys
 * @param term the new era's witnesses; null if the result is not verified
 * @param secrets of {@code migration}'s next state
 */
public record EraChange(
    Migration migration, @Nullable Ending old, @Nullable NextTerm term, Secrets secrets) {
  /** Far beyond any zxid that a client can have seen, so that zxids stay good fencing tokens. */
  private static final int EPOCHS_LATER = 1000;

  /**
   * The era that ends.
   *
   * @param store of its owner
   * @param latest if not null, the data must be all that the witnesses have
   * @param needsMajority false only if clients will stop trusting that era's enclaves
   */
  public record Ending(
      StateStore store, Secrets secrets, @Nullable CheckedHistory latest, boolean needsMajority) {
    /** Changes nothing but to bring witnesses into their term. Returns their checkpoints. */
    public List<Checkpoint> survey() throws IOException {
      Panel panel = new Panel(store, secrets);
      panel.seed();
      return require(panel, panel.checkpoints());
    }

    /** Returns where the era ends, if the witnesses agree on that. */
    private Optional<Checkpoint> retire() throws IOException {
      Panel panel = new Panel(store, secrets);
      Panel.Retired retired = panel.retire();
      require(panel, retired.last());
      return retired.end();
    }

    private List<Checkpoint> require(Panel panel, List<Checkpoint> witnessed) throws IOException {
      if (needsMajority || latest != null) {
        panel.requireMajority(witnessed.size());
      }
      if (latest != null && !latest.isLatest(witnessed, store.state().witnessing().majority())) {
        throw new RefusedException(
            latest.compare(witnessed)
                + ". Stop the replicas, and take the last leader's folder. To go back to this one on purpose, run 'securekeeper era'.");
      }
      return witnessed;
    }
  }

  /**
   * Makes {@code target} whole or not at all, saves the next state, and returns what was written.
   */
  public Database write(Path target, StateStore store) throws IOException {
    SourceFolder source = migration.source();
    Database read = source.load();
    List<Checkpoint> witnessed = old == null ? List.of() : old.survey();
    long seen = witnessed.stream().map(Checkpoint::zxid).reduce(read.zxid(), Math::max);
    long epoch = Math.max(source.epoch(), ZxidUtils.getEpochFromZxid(seen)) + EPOCHS_LATER;
    if (epoch > Integer.MAX_VALUE) {
      throw new DamagedFileException(
          "%s claims the epoch %d, which leaves no higher zxids for a new era. Take another replica's folder, or a backup."
              .formatted(source.folder(), epoch - EPOCHS_LATER));
    }
    Database data = withoutSessions(read, ZxidUtils.makeZxid(epoch, 0));
    if (term != null && data.size() > Records.NODES_MAX) {
      throw new BadInputException(
          "A verified deployment holds at most %,d nodes, and this data has %,d."
              .formatted(Records.NODES_MAX, data.size()));
    }
    SafeFiles.createFolder(target, folder -> store.save(fill(folder, data, store)));
    return data;
  }

  private OwnerState fill(Path folder, Database data, StateStore store) throws IOException {
    OwnerState next = migration.next();
    Seal start;
    try (OwnersLedger ledger = OwnersLedger.ofNewEra(next, secrets)) {
      Records records = new Records(ledger);
      new Conversion(data, migration.from(), migration.to(), migration.source().progress())
          .telling(
              (node, children) -> records.addNode(node.path(), node.data(), node.stat(), children))
          .write(folder, next.ownership(next.keys().keySet()), data.zxid(), 0);
      records.flush();
      start = ledger.seal(next.keys().newestKey(), data.zxid());
    }
    migration.source().copyMyIdTo(folder);
    Optional<Checkpoint> last = old == null ? Optional.empty() : old.retire();
    Witnessing ended = store.state().witnessing();
    if (old != null && old.store.equals(store) && last.isPresent()) {
      ended = ended.ending(store.state().keys().keySet(), last.get().encode());
    }
    return term == null
        ? next.withWitnessing(
            ended.verified() ? ended.followedBy(List.of(), new byte[0], new byte[0]) : ended)
        : term.beginEra(next.withWitnessing(ended), secrets, start);
  }

  /** No session outlives an era, since its password names a point of that history. */
  private static Database withoutSessions(Database read, long zxid) {
    DataTree tree = read.tree();
    List<String> ephemerals = new ArrayList<>();
    tree.getEphemerals()
        .forEach((owner, paths) -> ephemerals.addAll(isSession(owner, read) ? paths : List.of()));
    for (String path : ephemerals) {
      try {
        tree.deleteNode(path, zxid);
      } catch (KeeperException.NoNodeException e) {
        throw new IllegalArgumentException("The tree lists an ephemeral that it lacks.", e);
      }
    }
    if (tree.getNode(ZooDefs.CONFIG_NODE) == null) { // ZooKeeper would add it without an intent
      tree.addConfigNode();
    }
    return new Database(tree, Map.of(), zxid);
  }

  /** Unless this JVM has extended types enabled, ZooKeeper takes a TTL for a session. */
  private static boolean isSession(long owner, Database read) {
    return read.sessions().containsKey(owner) || owner >>> 48 != 0xff00;
  }
}
