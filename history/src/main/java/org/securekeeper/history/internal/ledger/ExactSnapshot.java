package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ReferenceCountedACLCache;
import org.jspecify.annotations.Nullable;

/**
 * A tree as it was at one moment, written out while the tree goes on changing. ZooKeeper's own
 * snapshots show each node at another moment, and replaying the log does not always mend them.
 */
public final class ExactSnapshot implements AutoCloseable {

  private final DataTree tree;
  private final ReferenceCountedACLCache acls;
  private final @Nullable SavedHistory history;
  private final List<byte[]> later;
  private final Consumer<ExactSnapshot> onClose;

  /** Each node that has changed since that moment, as it was; empty if it was absent. */
  private final Map<String, Optional<DataNode>> before = new HashMap<>();

  private final Map<String, Set<String>> deletedChildren = new HashMap<>();

  /** The tree must not change while this runs. From then on, announce each change. */
  ExactSnapshot(
      DataTree tree,
      @Nullable SavedHistory history,
      List<byte[]> later,
      Consumer<ExactSnapshot> onClose) {
    this.later = later;
    this.onClose = onClose;
    this.tree = tree;
    this.history = history;
    this.acls = AclTables.copyOf(tree.getReferenceCountedAclCache());
  }

  /** The root's path is empty. */
  synchronized void changing(String path) {
    before.computeIfAbsent(path, this::copyOf);
  }

  synchronized void deleting(String parent, String name) {
    deletedChildren.computeIfAbsent(parent, same -> new HashSet<>()).add(name);
  }

  /** As {@link DataTree#serialize}, with any history in nodes of its own at the end. */
  public void write(OutputArchive out) throws IOException {
    acls.serialize(out);
    Deque<String> paths = new ArrayDeque<>(List.of(""));
    while (!paths.isEmpty()) {
      String path = paths.pop();
      DataNode node = nodeAsItWas(path);
      if (node != null) {
        tree.serializeNodeData(out, path, node);
        childrenThenOrSince(path).forEach(child -> paths.push(path + "/" + child));
      }
    }
    if (history != null || !later.isEmpty()) {
      carry(out, Envelope.RESERVED, history == null ? new byte[0] : history.encode());
    }
    if (!later.isEmpty()) {
      carry(out, Unfollowed.PATH, Unfollowed.join(later));
    }
    out.writeString("/", "path");
  }

  private void carry(OutputArchive out, String path, byte[] data) throws IOException {
    long openAcl = -1;
    tree.serializeNodeData(out, path, new DataNode(data, openAcl, new StatPersisted()));
  }

  @Override
  public void close() {
    onClose.accept(this);
  }

  private synchronized @Nullable DataNode nodeAsItWas(String path) {
    Optional<DataNode> saved = before.get(path);
    return (saved != null ? saved : copyOf(path)).orElse(null);
  }

  /** The living come first, so that a child which is deleted meanwhile is in one list or both. */
  private Collection<String> childrenThenOrSince(String path) {
    DataNode node = tree.getNode(path);
    List<String> living = List.of();
    if (node != null) {
      synchronized (node) {
        living = new ArrayList<>(node.getChildren());
      }
    }
    List<String> deleted;
    synchronized (this) {
      deleted = List.copyOf(deletedChildren.getOrDefault(path, Set.of()));
    }
    return deleted.isEmpty()
        ? living
        : Stream.concat(living.stream(), deleted.stream()).collect(Collectors.toSet());
  }

  private Optional<DataNode> copyOf(String path) {
    DataNode node = tree.getNode(path);
    if (node == null) {
      return Optional.empty();
    }
    synchronized (node) {
      StatPersisted stat = new StatPersisted();
      stat.copyFrom(node.stat);
      return Optional.of(new DataNode(node.getData(), AclTables.numberOf(node), stat));
    }
  }
}
