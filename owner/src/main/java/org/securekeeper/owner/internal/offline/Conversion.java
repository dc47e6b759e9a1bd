package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** Writes a database, read through one codec, as a new data folder under another. */
public final class Conversion {
  private static final int PROGRESS_STEP = 100_000;

  private final Database source;
  private final Codec from;
  private final Codec to;
  private final Progress progress;
  private final Map<List<ACL>, List<ACL>> acls = new HashMap<>();
  private Listener listener = (node, children) -> {};
  private int done;

  /** Hears of each node as it was written, parents first. */
  interface Listener {
    void written(SnapshotFile.Node node, int children) throws IOException;
  }

  public Conversion(Database source, Codec from, Codec to, Progress progress) {
    this.source = source;
    this.from = from;
    this.to = to;
    this.progress = progress;
  }

  Conversion telling(Listener other) {
    listener = other;
    return this;
  }

  /** Translates every node and writes nothing. */
  public void rehearse() throws IOException {
    emit(node -> {});
  }

  /**
   * Fills an empty folder, then reads it back and compares it with the source.
   *
   * @param owner null for plain ZooKeeper's data
   */
  public void write(Path folder, @Nullable Ownership owner, long zxid, long epoch)
      throws IOException {
    if (owner != null) {
      DataFolder.claim(folder, owner);
    }
    Path versioned = Files.createDirectory(folder.resolve("version-2"));
    Path snapshot = versioned.resolve("snapshot." + Long.toHexString(zxid));
    source.walk((path, node) -> translatedAcl(path, node));
    SnapshotFile.write(snapshot, zxid, source.sessions(), acls.values(), this::emit);
    try (FileChannel written = FileChannel.open(snapshot, StandardOpenOption.WRITE)) {
      written.force(true);
    }
    DataFolder.writeEpochs(folder, Math.max(epoch, ZxidUtils.getEpochFromZxid(zxid)));
    SafeFiles.write(folder.resolve(DataFolder.COMPLETE), new byte[0]);

    done = 0;
    if (!SnapshotFile.read(versioned, this::compare).equals(source.sessions())
        || done != source.size()) {
      throw new MachineException(
          "What was written differs from the source in its sessions or its number of nodes.");
    }
  }

  private List<ACL> translatedAcl(String path, DataNode node) throws IOException {
    List<ACL> stored;
    try {
      stored = source.tree().getACL(node);
    } catch (RuntimeException e) { // which is all that ZooKeeper throws here
      throw new DamagedFileException(
          "The snapshot lacks an ACL that no log supplies. Copy the folder again, the logs last.",
          e);
    }
    if (!acls.containsKey(stored)) {
      try {
        acls.put(stored, to.acl(true, from.acl(false, stored)));
      } catch (IOException e) {
        throw failure(path, e);
      }
    }
    return Objects.requireNonNull(acls.get(stored));
  }

  private void emit(SnapshotFile.Sink sink) throws IOException {
    done = 0;
    source.walk(
        (path, node) -> {
          sink.accept(translated(path, node));
          count("translated");
        });
  }

  private SnapshotFile.Node translated(String path, DataNode node) throws IOException {
    List<ACL> acl = translatedAcl(path, node);
    try {
      String plain = from.path(false, path);
      return new SnapshotFile.Node(
          to.path(true, plain),
          to.data(true, plain, from.data(false, plain, node.getData())),
          acl,
          node.stat);
    } catch (IOException e) {
      throw failure(path, e);
    }
  }

  private IOException failure(String path, IOException cause) {
    if (cause instanceof BehindException) {
      return cause;
    }
    String remedy =
        from == Codec.NONE
            ? "Change or delete it in ZooKeeper first."
            : "securekeeper verify lists all damaged nodes, and securekeeper repair sets them aside.";
    return new BadInputException("Cannot convert " + cause(path, cause) + ". " + remedy, cause);
  }

  /** Names a node, and why it cannot be translated. */
  static String cause(String path, IOException failure) {
    String why =
        path.startsWith("/zookeeper/securekeeper") ? "that name is reserved" : failure.getMessage();
    return (path.isEmpty() ? "/" : path) + ": " + why;
  }

  private void compare(SnapshotFile.Node written) throws IOException {
    String plain = to.path(false, written.path());
    DataNode original = source.tree().getNode(from.path(true, plain));
    if (original == null
        || !original.stat.equals(written.stat())
        || !Arrays.equals(
            from.data(false, plain, original.getData()), to.data(false, plain, written.data()))
        || !from.acl(false, source.tree().getACL(original)).equals(to.acl(false, written.acl()))) {
      throw new IllegalArgumentException(
          "What was written differs from the source at " + written.path() + ".");
    }
    listener.written(written, original.getChildren().size());
    count("compared");
  }

  private void count(String what) {
    if (++done % PROGRESS_STEP == 0 || done == source.size()) {
      progress.advanced(what, done, source.size());
    }
  }
}
