package org.securekeeper.history.internal.tenants;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.txn.CreateSessionTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.protocol.internal.Ownership;

/** The golden files are what version 1 stores. They never change. */
class StoredTenantsTest {
  private static final long SESSION = 0x77;
  private static final Terms RED =
      new Terms("red", new Ownership("11".repeat(32), 1), 2200, Amounts.DEFAULT_LIMITS);
  private static final Terms BLUE =
      new Terms("blue", new Ownership("22".repeat(32), 1), 0, Amounts.DEFAULT_LIMITS);

  private final SharedTree tree = new SharedTree(Mounts.Listener.NONE);
  private long zxid = 1L << 32;

  private static List<String> golden(String name) throws IOException {
    try (InputStream in = StoredTenantsTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), US_ASCII).lines().toList();
    }
  }

  private static byte[] bytesOf(DataTree tree) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    tree.serialize(BinaryOutputArchive.getArchive(out), "tree");
    return out.toByteArray();
  }

  private static SharedTree read(byte[] bytes) throws IOException {
    SharedTree read = new SharedTree(Mounts.Listener.NONE);
    read.deserialize(BinaryInputArchive.getArchive(new ByteArrayInputStream(bytes)), "tree");
    return read;
  }

  private static byte[] goldenTree() throws IOException {
    return HexFormat.of().parseHex(String.join("", golden("tree-1.hex")));
  }

  private static List<Order> orders() throws Exception {
    DataTree moved = new DataTree();
    moved.createNode("/moved", new byte[] {7}, OPEN_ACL_UNSAFE, 0, 1, 5L << 32, 1);
    byte[] piece = bytesOf(moved);
    return List.of(
        new Order.Add(RED, new byte[] {1}),
        new Order.Add(
            new Terms("gone", new Ownership("33".repeat(32), 1), 0, Amounts.DEFAULT_LIMITS),
            new byte[] {2}),
        new Order.Add(BLUE, new byte[] {3}),
        new Order.Change("blue", 2300, Amounts.of(limit -> limit == Limit.NODES ? 9 : 0)),
        new Order.Remove(2),
        new Order.Piece(1, 0, piece),
        new Order.Load(1, Mounts.hashOf(List.of(piece)), 2, 5L << 32, new byte[] {4}),
        new Order.Piece(3, 0, new byte[] {5}),
        new Order.PassSeal(3, new byte[] {6}));
  }

  private void apply(long session, int xid, int type, Record txn) {
    tree.processTxn(new TxnHeader(session, xid, ++zxid, 1, type), txn);
  }

  private void obey(byte[] order) {
    apply(0, Tags.xid(Tags.PROVIDER, 1), OpCode.multi, Order.asTransaction(order));
  }

  /** Red writes, and blue's write waits for a ledger. */
  private void replayGoldenOrdersAndTwoWrites() throws IOException {
    for (String order : golden("orders-1.hex")) {
      obey(HexFormat.of().parseHex(order));
      assertThat(tree.refusal()).isEmpty();
    }
    apply(SESSION, 4, OpCode.createSession, new CreateSessionTxn(1000));
    apply(SESSION, 1, OpCode.create, new CreateTxn("/moved/held", null, OPEN_ACL_UNSAFE, true, 1));
    Intent floor = Intent.of(Arrays.copyOf(Intent.floorHead(9), Intent.SIZE_MIN));
    apply(0, Tags.xid(3, 1), OpCode.multi, new Envelope(floor, OpCode.multi, List.of()).asMulti());
  }

  @Test
  void ordersAreWrittenAsInVersion1() throws Exception {
    assertThat(orders())
        .map(order -> HexFormat.of().formatHex(order.encode()))
        .isEqualTo(golden("orders-1.hex"));
  }

  @Test
  void theOrdersOfVersion1LeadToItsSnapshot() throws Exception {
    replayGoldenOrdersAndTwoWrites();
    assertThat(bytesOf(tree)).isEqualTo(goldenTree());
  }

  @Test
  void theSnapshotOfVersion1OpensWhole() throws Exception {
    SharedTree read = read(goldenTree());
    Mount red = read.mounts().named("red");
    Mount blue = read.mounts().named("blue");
    assertThat(read.mounts().all()).hasSize(2);
    assertThat(red.terms())
        .isEqualTo(
            new Terms("red", new Ownership("11".repeat(32), 2), 2200, Amounts.DEFAULT_LIMITS));
    assertThat(red.folderName()).isEqualTo("red.1");
    assertThat(red.secret()).containsExactly(4);
    assertThat(red.tree().getEphemerals(SESSION)).containsExactly("/moved/held");
    assertThat(red.tree().statNode("/moved/held", null).getCzxid()).isEqualTo(0x6_0000_000bL);
    assertThat(read.mounts().of(SESSION, 2, OpCode.setData)).isSameAs(red);
    assertThat(blue.terms().port()).isEqualTo(2300);
    assertThat(blue.limit(Limit.NODES)).isEqualTo(9);
    assertThat(blue.tree().waiting()).isOne();
    assertThat(blue.pieces).containsExactly(new byte[] {5});
    assertThat(bytesOf(read)).isEqualTo(goldenTree());
  }

  @Test
  void aLaterVersionIsRefusedAndChangesNothing() throws Exception {
    byte[] later =
        new String(goldenTree(), ISO_8859_1).replace("tenants 1", "tenants 2").getBytes(ISO_8859_1);
    assertThatThrownBy(() -> read(later)).hasMessageContaining("needs a newer release");
    byte[] order = orders().get(0).encode();
    order[Integer.BYTES + Envelope.RESERVED.length() + 3] = 2;
    obey(order);
    assertThat(tree.refusal()).contains("needs a newer release");
    assertThat(tree.mounts().all()).isEmpty();
  }

  @Test
  void onlyTheFoldersOfTenantsThatHaveComeAndGoneCountAsRemoved() throws Exception {
    replayGoldenOrdersAndTwoWrites();
    assertThat(
            Stream.of("red.1", "gone.2", "blue.3", "coming.5", "lost+found")
                .filter(tree.mounts().removedFolders()))
        .containsExactly("gone.2");
  }
}
