package org.securekeeper.owner.internal.offline;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.EphemeralType;
import org.apache.zookeeper.server.ReferenceCountedACLCache;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mounts;
import org.securekeeper.history.internal.tenants.QuotaNodes;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.messages.ProviderMessages;

/**
 * A tenant's data folder, made ready for a live ensemble. It comes from the tenant, and every
 * replica will read the result at each start. So it may have only what clients could have made
 * through an entry enclave.
 *
 * @param pieces the tree, as a snapshot has it
 * @param zxid no Stat has a higher one
 * @param ephemerals how many were left out
 */
public record Arrival(List<byte[]> pieces, int keySet, long zxid, int nodes, int ephemerals) {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{43,}");

  /** As the entry enclave allows. */
  private static final int DEPTH_MAX = 1024;

  private static final long TTL_MARK = 0xff0000;

  /** Refuses data that is not the tenant's, or does not fit its limits. */
  public static Arrival of(SourceFolder source, Terms terms) throws IOException {
    Ownership ownership = DataFolder.requireEncrypted(source.folder());
    if (!ownership.deployment().equals(terms.ownership().deployment())) {
      throw DataFolder.foreign(source.folder(), ownership, "the tenant " + terms.name());
    }
    Database data = source.loadCiphertext();
    if (data.hasHistory()) {
      throw new RefusedException(
          source.folder()
              + " has a verified history, which cannot go on in another ensemble's tree. Its owner starts a new era from it with 'securekeeper rekey' or 'securekeeper era'.");
    }
    List<String> ephemerals = new ArrayList<>();
    long[] zxid = {data.zxid()};
    data.walk(
        (path, node) -> {
          requireOrdinary(path, node, data.tree());
          if (data.tree().getACL(node).size() > Limit.ACL_ENTRIES_MAX) {
            throw new BadInputException(
                "The node %.200s has an ACL of over %,d entries, which no tenant may have."
                    .formatted(path.isEmpty() ? "/" : path, Limit.ACL_ENTRIES_MAX));
          }
          zxid[0] =
              LongStream.of(
                      zxid[0], node.stat.getCzxid(), node.stat.getMzxid(), node.stat.getPzxid())
                  .max()
                  .orElseThrow();
          ephemerals.addAll(isEphemeral(node) ? List.of(path) : List.of());
        });
    try {
      for (String path : ephemerals) {
        data.tree().deleteNode(path, zxid[0]);
      }
      data.tree().getACL(Quotas.quotaZookeeper, new Stat());
      data.tree().setData(ZooDefs.CONFIG_NODE, new byte[0], 0, 0, 0); // or Curator would go there
    } catch (KeeperException.NoNodeException e) {
      throw new DamagedFileException(source.folder() + " lacks one of ZooKeeper's own nodes.", e);
    }
    List<byte[]> pieces = piecesOf(data);
    TenantTree arrived = Mounts.treeIn(pieces, new TenantTree());
    requireRoom(Limit.NODES, arrived.nodes(), terms);
    requireRoom(Limit.BYTES, arrived.bytes(), terms);
    return new Arrival(pieces, ownership.keySet(), zxid[0], arrived.nodes(), ephemerals.size());
  }

  private static void requireRoom(Limit limit, long needed, Terms terms) throws BadInputException {
    if (needed > terms.limits().get(limit)) {
      throw new BadInputException(
          "The data has %,d %s, and the tenant %s may have %,d. Raise that with 'tenant limits --%2$s'."
              .formatted(needed, limit.word(), terms.name(), terms.limits().get(limit)));
    }
  }

  private static boolean isEphemeral(DataNode node) {
    long owner = node.stat.getEphemeralOwner();
    return owner != 0
        && owner != EphemeralType.CONTAINER_EPHEMERAL_OWNER
        && owner >>> 40 != TTL_MARK;
  }

  private static void requireOrdinary(String path, DataNode node, DataTree tree)
      throws DamagedFileException {
    boolean ordinary;
    try {
      tree.getACL(node).forEach(entry -> Objects.requireNonNull(entry.getId().getScheme()));
      ordinary = isOrdinary(path, node);
    } catch (RuntimeException e) { // which is all that ZooKeeper throws for an ACL or a quota
      ordinary = false;
    }
    if (!ordinary) {
      throw new DamagedFileException(
          "No client of SecureKeeper could have made the node %.200s. Its owner can check the folder with 'securekeeper verify'."
              .formatted(path.isEmpty() ? "/" : path));
    }
  }

  /** Its parent has passed. */
  private static boolean isOrdinary(String path, DataNode node) {
    if (List.of("", Quotas.procZookeeper, Quotas.quotaZookeeper, ZooDefs.CONFIG_NODE)
        .contains(path)) {
      return node.stat.getEphemeralOwner() == 0;
    }
    int slash = path.lastIndexOf('/');
    String name = path.substring(slash + 1);
    boolean leaf = node.getChildren().isEmpty();
    if (name.equals(Quotas.limitNode) || name.equals(Quotas.statNode)) {
      return leaf
          && path.startsWith(Quotas.quotaZookeeper + "/")
          && QuotaNodes.isBearable(path)
          && (node.getData() == null || new StatsTrack(node.getData()).getStatsBytes() != null);
    }
    return NAME.matcher(name).matches()
        && (leaf || !isEphemeral(node))
        && path.chars().filter(c -> c == '/').count() <= DEPTH_MAX;
  }

  private static List<byte[]> piecesOf(Database data) throws IOException {
    List<byte[]> pieces = new ArrayList<>();
    OutputStream cutter =
        new OutputStream() {
          @Override
          public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int start, int size) {
            for (int at = start; at < start + size; at += ProviderMessages.PIECE_SIZE) {
              pieces.add(
                  Arrays.copyOfRange(
                      bytes, at, Math.min(start + size, at + ProviderMessages.PIECE_SIZE)));
            }
          }
        };
    try (OutputStream out = new BufferedOutputStream(cutter, ProviderMessages.PIECE_SIZE)) {
      write(data, BinaryOutputArchive.getArchive(out));
    }
    return pieces;
  }

  /** The ACLs get new numbers. The folder's could be near overflow, or stand for unused lists. */
  private static void write(Database data, OutputArchive out) throws IOException {
    DataTree tree = data.tree();
    ReferenceCountedACLCache acls = new TenantTree().getReferenceCountedAclCache();
    data.walk((path, node) -> acls.convertAcls(tree.getACL(node)));
    acls.serialize(out);
    data.walk(
        (path, node) ->
            tree.serializeNodeData(
                out,
                path,
                new DataNode(node.getData(), acls.convertAcls(tree.getACL(node)), node.stat)));
    out.writeString("/", "path");
  }
}
