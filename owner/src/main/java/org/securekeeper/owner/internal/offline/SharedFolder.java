package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CheckedInputStream;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.ledger.ExactSnapshot;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.history.internal.tenants.Mounts;
import org.securekeeper.history.internal.tenants.SharedTree;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.ForeignDataException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A shared ensemble's state at one zxid, from a replica's folder or a backup. It needs no key. */
public final class SharedFolder {
  /** A replica may be in the middle of a write, or purge a file that is about to be read. */
  private static final int ATTEMPTS = 3;

  private final SourceFolder source;
  private final SharedTree tree;
  private final Map<Long, Integer> sessions;

  private SharedFolder(SourceFolder source, SharedTree tree, Map<Long, Integer> sessions) {
    this.source = source;
    this.tree = tree;
    this.sessions = sessions;
  }

  /** The replica may be running. */
  public static SharedFolder read(SourceFolder source) throws IOException {
    if (!DataFolder.isShared(source.folder())) {
      throw new ForeignDataException(
          source.folder() + " is not a shared ensemble's data folder or backup.");
    }
    for (int attempt = 1; ; attempt++) {
      try {
        SharedTree tree = new SharedTree(Mounts.Listener.NONE);
        return new SharedFolder(source, tree, source.loadInto(tree).sessions());
      } catch (IOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * {@code source} itself, unless that is shared. Otherwise a folder with the part of that
   * deployment, which lasts as long as this process.
   *
   * @param zxid of the tenant's, just after which it is wanted; null for the last
   */
  public static SourceFolder partOf(SourceFolder source, byte[] deployment, @Nullable Long zxid)
      throws IOException {
    if (!DataFolder.isShared(source.folder())) {
      return source;
    }
    SharedFolder whole = read(source);
    String id = HexFormat.of().formatHex(deployment);
    Mount mount =
        whole
            .mounts()
            .find(terms -> terms.ownership().deployment().equals(id))
            .orElseThrow(
                () ->
                    new ForeignDataException(
                        "This deployment is no tenant in " + source.folder() + "."));
    SharedFolder wanted = zxid == null ? whole : whole.rewound(mount, zxid);
    Path parent = Files.createTempDirectory("securekeeper-tenant");
    SafeFiles.deleteAtExit(parent);
    Path part = Files.createDirectory(parent.resolve(mount.terms().name()));
    wanted.writeTree(wanted.mounts().named(mount.terms().name()), part);
    Files.createSymbolicLink(part.resolve(Archive.FOLDER), whole.archiveOf(mount).toAbsolutePath());
    return new SourceFolder(part, null, source.progress());
  }

  private SharedFolder rewound(Mount mount, long zxid) throws IOException {
    long wanted = zxid - mount.shift();
    View view = source.view();
    List<Path> newestFirst =
        view.snapshotFiles().stream()
            .sorted(Comparator.comparingLong(file -> -Layout.zxid(file)))
            .toList();
    for (Path snapshot : newestFirst) {
      SharedFolder earlier = Layout.zxid(snapshot) > wanted ? null : replay(view, snapshot, wanted);
      if (earlier != null
          && earlier.mounts().all().stream().anyMatch(one -> one.number() == mount.number())) {
        return earlier;
      }
    }
    throw new BadInputException(
        "%s cannot give this tenant's tree at zxid 0x%x. Its last zxid is 0x%x, and it has nothing from before its oldest snapshot or the tenant's last load."
            .formatted(source.folder(), zxid, zxid() + mount.shift()));
  }

  /** Null unless that snapshot and the logs lead to {@code zxid}. */
  private @Nullable SharedFolder replay(View view, Path snapshot, long zxid) throws IOException {
    var earlier = new SharedFolder(source, new SharedTree(Mounts.Listener.NONE), new HashMap<>());
    try (CheckedInputStream stream = SnapStream.getInputStream(snapshot.toFile())) {
      InputArchive in = BinaryInputArchive.getArchive(stream);
      FileSnap.deserialize(earlier.tree, earlier.sessions, in);
      SnapStream.checkSealIntegrity(stream, in);
    } catch (IOException | RuntimeException damaged) {
      return null;
    }
    long start = Layout.zxid(snapshot);
    earlier.tree.lastProcessedZxid = start;
    boolean reached =
        view.read(
            start,
            folder -> {
              try (LogCursor log =
                  new LogCursor(
                      folder.resolve(Layout.VERSIONED),
                      start,
                      new TreeSet<>(view.wholeSnapshots()))) {
                Replay.apply(folder, log, earlier.tree, earlier.sessions, zxid);
                return earlier.zxid() == zxid;
              }
            });
    return reached ? earlier : null;
  }

  public Mounts mounts() {
    return tree.mounts();
  }

  /** The ensemble's own. */
  public long zxid() {
    return tree.applied();
  }

  /**
   * Makes {@code target} a data folder with all tenants, whole or not at all. Returns its zxid.
   *
   * @param epochs how much later it starts, so that clients that saw newer data can reconnect
   */
  public long write(Path target, int epochs, OptionalLong myId) throws IOException {
    long epoch = Math.max(source.epoch(), ZxidUtils.getEpochFromZxid(zxid())) + epochs;
    long start = epochs == 0 ? zxid() : ZxidUtils.makeZxid(epoch, 0);
    SafeFiles.createFolder(
        target,
        folder -> {
          DataFolder.claimShared(folder);
          writeSnapshot(folder, start, epoch, sessions, out -> tree.serialize(out, "tree"));
          if (myId.isPresent()) {
            DataFolder.writeMyId(folder, myId.getAsLong());
          }
          SharedFolder written = read(new SourceFolder(folder, null, source.progress()));
          if (!written.summary().equals(summary())) {
            throw new MachineException("What was written differs from the source.");
          }
        });
    return start;
  }

  private Map<Terms, List<Long>> summary() {
    return mounts().all().stream()
        .collect(
            Collectors.toMap(
                Mount::terms,
                one ->
                    List.of(
                        (long) one.tree().nodes(),
                        one.tree().bytes(),
                        (long) one.tree().waiting(),
                        (long) one.sessions().size())));
  }

  /**
   * Makes {@code target} a single ensemble's data folder, whole or not at all. Returns its data.
   */
  public Database save(Mount mount, Path target) throws IOException {
    Database[] written = new Database[1];
    SafeFiles.createFolder(
        target,
        folder -> {
          writeTree(mount, folder);
          written[0] = new SourceFolder(folder, null, source.progress()).load();
          copy(archiveOf(mount), folder.resolve(Archive.FOLDER));
        });
    return written[0];
  }

  private Path archiveOf(Mount mount) {
    return DataFolder.tenantsIn(source.folder())
        .resolve(mount.folderName())
        .resolve(Archive.FOLDER);
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> all = Files.isDirectory(from) ? Files.walk(from) : Stream.empty()) {
      for (Path one :
          all.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)).toList()) {
        Path copy = to.resolve(from.relativize(one));
        SafeFiles.createPrivateDirectories(SafeFiles.parent(copy));
        try (InputStream in = Files.newInputStream(one)) {
          SafeFiles.write(
              copy,
              made -> {
                try (OutputStream out = Files.newOutputStream(made)) {
                  in.transferTo(out);
                }
              });
        } catch (NoSuchFileException expiredMeanwhile) {
          // The replica has dropped it, and an audit says so if it should not have.
        }
      }
    }
  }

  private void writeTree(Mount mount, Path folder) throws IOException {
    Map<Long, Integer> own = new HashMap<>(sessions);
    own.keySet().retainAll(mount.sessions());
    long zxid = zxid() + mount.shift();
    DataFolder.claim(folder, mount.terms().ownership());
    try (ExactSnapshot nodes = mount.tree().freeze()) {
      writeSnapshot(folder, zxid, ZxidUtils.getEpochFromZxid(zxid), own, nodes::write);
    }
  }

  private interface Body {
    void writeTo(OutputArchive out) throws IOException;
  }

  private static void writeSnapshot(
      Path folder, long zxid, long epoch, Map<Long, Integer> sessions, Body body)
      throws IOException {
    DataTree streamed =
        new DataTree() {
          @Override
          public void serialize(OutputArchive out, String tag) throws IOException {
            body.writeTo(out);
          }
        };
    streamed.lastProcessedZxid = zxid;
    Path versioned = Files.createDirectory(folder.resolve(Layout.VERSIONED));
    Path file = versioned.resolve("snapshot." + Long.toHexString(zxid));
    new FileSnap(versioned.toFile()).serialize(streamed, sessions, file.toFile(), true);
    DataFolder.writeEpochs(folder, epoch);
    SafeFiles.write(folder.resolve(DataFolder.COMPLETE), new byte[0]);
  }
}
