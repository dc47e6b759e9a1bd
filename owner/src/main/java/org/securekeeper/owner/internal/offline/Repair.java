package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * Takes what is damaged out of a database, so that all the rest can be listed, deleted, exported
 * and rekeyed again. It makes up no name or value, and gives nobody a right.
 */
public final class Repair {
  /** What became of a damaged node. */
  public enum Remedy {
    /** Its name is lost, or its data, and it had no sound children. */
    REMOVED,
    /** Its data is lost, but its children or ZooKeeper need the node. */
    EMPTIED,
    /** It has lost the damaged entries of its ACL. */
    RESTRICTED
  }

  /** A damaged node, and what became of it. */
  public record Mended(Verification.Damage damage, Remedy remedy) {}

  private static final Set<String> ZOOKEEPERS_OWN =
      Set.of("", "/zookeeper", ZooDefs.CONFIG_NODE, "/zookeeper/quota");

  /** An empty ACL would let everybody in. */
  private static final List<ACL> NOBODY = List.of(new ACL(0, ZooDefs.Ids.ANYONE_ID_UNSAFE));

  private final SourceFolder source;
  private final Keys keys;
  private final Database database;
  private final DataTree tree;
  private final List<Mended> mended = new ArrayList<>();
  private final List<SetAsideFile.Node> originals = new ArrayList<>();

  /** Loads the folder and mends it in memory. */
  public Repair(SourceFolder source, Keys keys) throws IOException {
    this.source = source;
    this.keys = keys;
    database = source.loadCiphertext();
    tree = database.tree();
    List<Verification.Damage> damaged = new ArrayList<>();
    Verification.run(database, keys, damaged::add);
    for (Verification.Damage damage : damaged) {
      originals.add(SetAsideFile.Node.of(damage, tree));
    }
    Collections.reverse(damaged); // children before their parents
    for (Verification.Damage damage : damaged) {
      try {
        mended.add(new Mended(damage, mend(damage)));
      } catch (KeeperException.NoNodeException e) {
        throw new DamagedFileException("The tree in " + source.folder() + " is not whole.", e);
      }
    }
    Collections.reverse(mended);
  }

  private Remedy mend(Verification.Damage damage)
      throws IOException, KeeperException.NoNodeException {
    String stored = damage.stored();
    DataNode node = tree.getNode(stored);
    if (damage.part().equals("ACL")) {
      dropDamagedEntries(stored, node);
      return Remedy.RESTRICTED;
    }
    if (node.getChildren().isEmpty() && !ZOOKEEPERS_OWN.contains(stored)) {
      tree.deleteNode(stored, database.zxid());
      return Remedy.REMOVED;
    }
    byte[] empty = Objects.requireNonNull(keys.data(true, keys.path(false, stored), new byte[0]));
    tree.setData(stored, empty, node.stat.getVersion() + 1, database.zxid(), node.stat.getMtime());
    dropDamagedEntries(stored, node);
    return Remedy.EMPTIED;
  }

  private void dropDamagedEntries(String stored, DataNode node)
      throws KeeperException.NoNodeException, BadInputException {
    List<ACL> all = tree.getACL(node);
    List<ACL> sound = new ArrayList<>();
    for (ACL entry : all) {
      if (isSound(entry)) {
        sound.add(entry);
      } else {
        requireNotLeftInClear(entry.getId());
      }
    }
    if (sound.size() < all.size()) {
      tree.setACL(stored, sound.isEmpty() ? NOBODY : sound, node.stat.getAversion() + 1);
    }
  }

  /** An id fails its check too if the owner has since taken its scheme out of clearSchemes. */
  private static void requireNotLeftInClear(Id id) throws BadInputException {
    if (id.getScheme().matches("(?!(digest|auth)$)\\w+")
        && !String.valueOf(id.getId()).matches("[\\w:-]{43,}")) {
      throw new BadInputException(
          "An ACL has an id of the scheme %s in clear, which may be sound. Add that scheme to the setting clearSchemes first."
              .formatted(id.getScheme()));
    }
  }

  private boolean isSound(ACL entry) {
    try {
      keys.acl(false, List.of(entry));
      return true;
    } catch (IOException damaged) {
      return false;
    }
  }

  /** Parents come before their children. */
  public List<Mended> mended() {
    return List.copyOf(mended);
  }

  /** What is left. */
  public Database database() {
    return database;
  }

  /**
   * Makes {@code target} whole or not at all, under the same keys. Returns the file in it that has
   * the damaged nodes as they were.
   */
  public Path write(Path target) throws IOException {
    if (Verification.run(database, keys, damage -> {}) > 0) {
      throw new DamagedFileException(source.folder() + " has damage that repair cannot mend.");
    }
    SafeFiles.createFolder(
        target,
        folder -> {
          new Conversion(database, Codec.NONE, Codec.NONE, source.progress())
              .write(folder, keys.ownership(), database.zxid(), source.epoch());
          source.copyMyIdTo(folder);
          SetAsideFile.write(folder, originals);
        });
    return target.resolve(SetAsideFile.NAME);
  }
}
