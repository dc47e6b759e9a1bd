package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.RecordKind;

/** Gives a new ledger the records of its index: sessions first, and parents before children. */
public final class Records {
  /** With room to spare in the ledger's heap, for sessions and for the largest multi. */
  public static final int NODES_MAX = 5_000_000;

  private static final int BATCH_SIZE = 64 << 10;
  private static final int FIXED_SIZE = 80;
  static final int NONCE_AT = 8;
  private static final int PAYLOAD_OVERHEAD = 48;

  private final Ledger ledger;
  private final Set<Long> sessions = new HashSet<>();
  private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
  private final ByteBuffer fixed = ByteBuffer.allocate(FIXED_SIZE + 2 * Integer.BYTES);

  public Records(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The tree must not change meanwhile. */
  static void load(Ledger ledger, Register register, KeptPaths kept, DataTree tree)
      throws IOException {
    Records records = new Records(ledger);
    for (var session : register.sessions().entrySet()) {
      records.addSession(session.getKey(), session.getValue());
    }
    Deque<String> paths = new ArrayDeque<>(List.of(""));
    while (!paths.isEmpty()) {
      String path = paths.pop();
      DataNode node = tree.getNode(path);
      if (node != null) { // a damaged tree then fails its seal
        Set<String> children = node.getChildren();
        records.addNode(path, node.getData(), node.stat, children.size());
        children.forEach(child -> paths.push(path + "/" + child));
      }
    }
    for (var list : kept.save().lists()) {
      begin(records.fixed, null).put(list.getValue().encode());
      records.end(RecordKind.VERSIONS, list.getKey().getBytes(UTF_8));
    }
    records.flush();
  }

  /** What names a session to the ledger, as its path names a node. */
  static byte[] nameOf(long session) {
    return ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(session).array();
  }

  private void addSession(long id, Register.Session session) throws IOException {
    sessions.add(id);
    begin(fixed, null).putLong(session.birth()).putLong(session.opened()).putLong(session.heard());
    end(RecordKind.SESSION, nameOf(id));
  }

  /** {@code path} is the stored one, and empty for the root. */
  public void addNode(String path, byte @Nullable [] data, StatPersisted stat, int children)
      throws IOException {
    long owner = stat.getEphemeralOwner();
    boolean ephemeral = sessions.contains(owner);
    describe(fixed, path, data, stat, children, ephemeral);
    end(
        ephemeral ? RecordKind.EPHEMERAL : owner == 0 ? RecordKind.PLAIN : RecordKind.EXPIRING,
        path.getBytes(UTF_8));
  }

  /** A node's present value, as the index has it. */
  public static Version versionOf(String path, DataNode node, boolean ephemeral) {
    ByteBuffer version = ByteBuffer.allocate(Version.SIZE);
    describe(version, path, node.getData(), node.stat, node.getChildren().size(), ephemeral);
    return new Version(version.array());
  }

  private static void describe(
      ByteBuffer into,
      String path,
      byte @Nullable [] data,
      StatPersisted stat,
      int children,
      boolean ephemeral) {
    // What ZooKeeper changes without an intent stays out of the index.
    boolean config = path.equals(ZooDefs.CONFIG_NODE);
    boolean quota = path.endsWith("/" + Quotas.limitNode) || path.endsWith("/" + Quotas.statNode);
    byte[] payload = config || quota ? null : data;
    begin(into, payload)
        .putLong(stat.getCzxid())
        .putLong(config ? 0 : stat.getMzxid())
        .putLong(stat.getPzxid())
        .putLong(stat.getCtime())
        .putLong(config ? 0 : stat.getMtime())
        .putLong(ephemeral ? stat.getEphemeralOwner() : 0)
        .putInt(config ? 0 : stat.getVersion())
        .putInt(2 * stat.getCversion() - children)
        .putInt(payload == null ? 0 : payload.length)
        .putInt(children);
  }

  private static ByteBuffer begin(ByteBuffer fixed, byte @Nullable [] payload) {
    fixed.put(0, new byte[fixed.capacity()]);
    if (payload != null && payload.length >= PAYLOAD_OVERHEAD) {
      fixed.put(0, payload, NONCE_AT, Format.BLOCK_SIZE);
    }
    return fixed.order(LITTLE_ENDIAN).position(Format.BLOCK_SIZE);
  }

  private void end(int kind, byte[] name) throws IOException {
    fixed.order(ByteOrder.BIG_ENDIAN).position(FIXED_SIZE).putInt(kind).putInt(name.length);
    batch.writeBytes(fixed.array());
    batch.writeBytes(name);
    if (batch.size() >= BATCH_SIZE) {
      flush();
    }
  }

  /** Call it after the last record. */
  public void flush() throws IOException {
    ledger.call(FrameType.RECORDS, batch.toByteArray());
    batch.reset();
  }
}
