package org.securekeeper.history.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;

/**
 * What logs, snapshots and bundles hold of a history, as golden bytes. They were written from
 * docs/stored-format.md by another implementation, and must be understood for ever.
 */
class StoredHistoryTest {
  private static final byte[] SAVED =
      hex(
          """
          534b4c4544474552000000010000000000000104111111111111111111111111111111110300000000000000
          030000000000000003010000000000007914cb5bbd9f6b02c338da852fe9dfbe10666e543ab35203ab186a1d
          7bcf57a44444444444444444444444444444444400000000000000020000000e000000036f6e650000000374
          776f000000200303030303030303030303030303030303030303030303030303030303030303000000000000
          0077000000000000010100000000000000020000000000000001""");
  private static final byte[] ROSTER =
      hex(
          """
          0000000100000000000000051111111111111111111111111111111103000000000000000300000000000000
          03010000000000007914cb5bbd9f6b02c338da852fe9dfbe10666e543ab35203ab186a1d7bcf57a444444444
          4444444444444444444444440000000e772e6578616d706c653a32323831""");
  private static final byte[] ENVELOPE =
      hex(
          """
          000000020000000d00000047000000172f7a6f6f6b65657065722f7365637572656b65657065720000000201
          0000000300000002000000000000000000000000000000555555555555555555555555555555550000000200
          000006000000022f61""");
  private static final byte[] ENTRY =
      hex(
          """
          05010000000000000900000000000000770000000000000099ffffffffffffff010000000200000000000028
          01000000030000000200000000000000000000000000000055555555555555555555555555555555""");
  private static final byte[] EXPIRY =
      hex(
          """
          0501000000000000090000000000000077000000000000000000000000000000000000000000000000000000
          000000022f61000000022f62""");

  private static final TxnHeader HEADER = new TxnHeader(0x77, 1, 0x105, 9, OpCode.multi);

  private static Envelope envelope() throws Exception {
    MultiTxn multi = new MultiTxn();
    ByteBufferInputStream.byteBuffer2Record(ByteBuffer.wrap(ENVELOPE), multi);
    return Envelope.of(HEADER, multi);
  }

  @Test
  void aSnapshotsHistory() throws Exception {
    SavedHistory saved = SavedHistory.decode(SAVED);
    assertThat(saved.zxid()).isEqualTo(0x104);
    assertThat(saved.seal().checkpoint().zxid()).isEqualTo(0x103);
    assertThat(saved.proof().size()).isEqualTo(2);
    assertThat(saved.proof().statements()).hasSize(2);
    assertThat(saved.sessions()).isEqualTo(Map.of(0x77L, new Register.Session(0x101, 2, 1)));
    assertThat(saved.encode()).isEqualTo(SAVED);
  }

  @Test
  void aSnapshotsHistoryWithListsOfVersions() throws Exception {
    byte[] golden =
        HexFormat.of()
            .parseHex(
                "534b4c45444745520000000200000000000000090000000000000000000000000000000000000000"
                    + "00000000010000000000000008000000000000001111111111111111111111111111111111111111"
                    + "11111111111111111111111155555555555555555555555555555555000000000000000000000000"
                    + "0000000000000000000000030000000000000004000000000000000700000001000000022f6e4444"
                    + "44444444444444444444444444444444444444444444444444444444444420000000000000001f00"
                    + "0000000000000000000000000077000000000000000200000000000000010000000000000000");
    SavedHistory saved = SavedHistory.decode(golden);
    KeptPaths kept = new KeptPaths(saved.kept());
    assertThat(kept.horizon()).isEqualTo(new KeptPaths.Horizon(3, 4, 7));
    assertThat(List.of(kept.of("/n").last(), kept.of("/n").since())).containsExactly(0x20L, 0x1fL);
    assertThat(saved.sessions()).containsOnlyKeys(0x77L);
    assertThat(saved.encode()).isEqualTo(golden);
  }

  @Test
  void aHistoryOfALaterFormatIsRefused() {
    byte[] later = SAVED.clone();
    later[11] = 3;
    assertThatThrownBy(() -> SavedHistory.decode(later)).hasMessageContaining("newer release");
  }

  @Test
  void aBundlesWitnesses() throws Exception {
    byte[] fields = new Fields().addOptional(BundleField.ROSTER, ROSTER).toBytes();
    Roster roster = Roster.of(new Manifest(fields));
    assertThat(roster.term()).isEqualTo(5);
    assertThat(roster.era().checkpoint().floor()).isEqualTo(3);
    assertThat(roster.witnesses()).containsExactly("w.example:2281");
    assertThat(roster.encode()).isEqualTo(ROSTER);
  }

  @Test
  void aTransactionWithItsIntent() throws Exception {
    Envelope envelope = envelope();
    assertThat(envelope.intent().cited()).isEqualTo(2);
    assertThat(envelope.inner()).isEqualTo(new DeleteTxn("/a"));
    assertThat(RequestRecord.fromRecord(envelope.asMulti()).readBytes()).isEqualTo(ENVELOPE);
  }

  /** A head is a hash of these, so every release must make the same from one log. */
  @Test
  void theEntriesOfTransactions() throws Exception {
    assertThat(Entries.of(HEADER, envelope().intent(), new Envelope.Failure(-103, 1, 2)))
        .isEqualTo(ENTRY);
    assertThat(Entries.expiring(HEADER, List.of("/a", "/b"))).isEqualTo(EXPIRY);
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace("\n", ""));
  }
}
