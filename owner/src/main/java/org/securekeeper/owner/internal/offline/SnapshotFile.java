package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.jute.Index;
import org.apache.jute.InputArchive;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileSnap;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads a snapshot node by node, so that no second tree is ever in memory. ZooKeeper's
 * own code does the header, the sessions and the checksums.
 */
final class SnapshotFile {
  record Node(String path, byte @Nullable [] data, List<ACL> acl, StatPersisted stat) {}

  interface Sink {
    void accept(Node node) throws IOException;
  }

  /** Gives nodes to a sink, parents first. */
  interface Source {
    void emit(Sink sink) throws IOException;
  }

  private static final String END = "/";

  private SnapshotFile() {}

  /** {@code acls} must have every ACL of the nodes. */
  static void write(
      Path file, long zxid, Map<Long, Integer> sessions, Iterable<List<ACL>> acls, Source nodes)
      throws IOException {
    DataTree streamed =
        new DataTree() {
          @Override
          @SuppressWarnings("NullAway") // a DataNode takes null data
          public void serialize(OutputArchive out, String tag) throws IOException {
            Map<List<ACL>, Long> numbers = writeAcls(out, acls);
            nodes.emit(
                node ->
                    serializeNodeData(
                        out,
                        node.path(),
                        new DataNode(
                            node.data(),
                            Objects.requireNonNull(numbers.get(node.acl())),
                            node.stat())));
            out.writeString(END, "path");
          }
        };
    streamed.lastProcessedZxid = zxid;
    new FileSnap(file.toFile().getParentFile()).serialize(streamed, sessions, file.toFile(), false);
  }

  private static Map<List<ACL>, Long> writeAcls(OutputArchive out, Iterable<List<ACL>> acls)
      throws IOException {
    Map<List<ACL>, Long> numbers = new LinkedHashMap<>();
    acls.forEach(acl -> numbers.putIfAbsent(acl, numbers.size() + 1L));
    out.writeInt(numbers.size(), "map");
    for (var entry : numbers.entrySet()) {
      out.writeLong(entry.getValue(), "long");
      out.startVector(entry.getKey(), "acls");
      for (ACL acl : entry.getKey()) {
        acl.serialize(out, "acl");
      }
    }
    return numbers;
  }

  /** Reads the one snapshot in {@code folder}, and returns its sessions. */
  static Map<Long, Integer> read(Path folder, Sink sink) throws IOException {
    DataTree streamed =
        new DataTree() {
          @Override
          public void deserialize(InputArchive in, String tag) throws IOException {
            Map<Long, List<ACL>> acls = readAcls(in);
            for (String path = in.readString("path");
                !path.equals(END);
                path = in.readString("path")) {
              byte[] data = in.readBuffer("data");
              List<ACL> acl = Objects.requireNonNull(acls.get(in.readLong("acl")));
              StatPersisted stat = new StatPersisted();
              stat.deserialize(in, "stat");
              sink.accept(new Node(path, data, acl, stat));
            }
          }
        };
    Map<Long, Integer> sessions = new HashMap<>();
    new FileSnap(folder.toFile()).deserialize(streamed, sessions);
    return sessions;
  }

  private static Map<Long, List<ACL>> readAcls(InputArchive in) throws IOException {
    Map<Long, List<ACL>> acls = new HashMap<>();
    for (int count = in.readInt("map"); count > 0; count--) {
      List<ACL> list = new ArrayList<>();
      acls.put(in.readLong("long"), list);
      for (Index index = in.startVector("acls"); !index.done(); index.incr()) {
        list.add(new ACL());
        list.get(list.size() - 1).deserialize(in, "acl");
      }
    }
    return acls;
  }
}
