package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.lying.LyingHost.flipped;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.DataTree;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** The host starts a ledger from another tree, or another checkpoint, than was sealed. */
class ForgedSealsTest extends VerifiedHost {
  private static final String NOT_SEALED = "LEDGER_SEAL";

  private Stored older;
  private byte[] olderRecords;
  private Stored leaf;
  private byte[] seal;

  @BeforeEach
  void sealATree() throws Exception {
    older = write(create(A, OLD));
    leaf = write(create(B, OLD));
    olderRecords = Replica.records(replica.tree);
    write(set(A, NEW, 0));
    replica.end(client.session);
    seal = replica.seal().encode();
    loaded(Replica.records(replica.tree)).ask(FrameType.RESUME, seal);
  }

  private Host.Box loaded(byte[] records) throws Exception {
    Host.Box ledger = host.provisioned(Kind.COUNTER);
    ledger.ask(FrameType.RECORDS, records);
    return ledger;
  }

  private void assertRefused(byte[] records, byte[] sealed) throws Exception {
    Host.Box ledger = loaded(records);
    assertThat(ledger.refusal(FrameType.RESUME, sealed)).isEqualTo(NOT_SEALED);
    assertThat(ledger.refusal(FrameType.VOUCH, new byte[0])).isEqualTo("MISUSE");
  }

  private interface Change {
    void applyTo(DataTree tree) throws KeeperException;
  }

  @Test
  void aTreeThatIsAlteredOrRolledBackIsRefused() throws Exception {
    List<Change> changes =
        List.of(
            tree -> tree.getNode(older.path()).stat.setVersion(0),
            tree -> tree.getNode(leaf.path()).stat.setEphemeralOwner(Long.MIN_VALUE),
            tree -> putBack(tree, older),
            tree -> tree.deleteNode(leaf.path(), 0));
    for (Change change : changes) {
      DataTree tree = replica.fork().tree;
      change.applyTo(tree);
      assertRefused(Replica.records(tree), seal);
    }
    assertRefused(olderRecords, seal);
  }

  /** The Stat stays as it is. */
  private static void putBack(DataTree tree, Stored value) throws KeeperException {
    Stat stat = tree.statNode(value.path(), null);
    tree.setData(value.path(), value.data(), stat.getVersion(), stat.getMzxid(), stat.getMtime());
  }

  @Test
  void aSealThatIsForgedOrHasAnotherSizeFloorZxidOrHeadIsRefused() throws Exception {
    byte[] records = Replica.records(replica.tree);
    for (int index : List.of(16, 24, 32, 40, seal.length - 1)) {
      assertRefused(records, flipped(seal, index));
    }
    assertRefused(records, Arrays.copyOf(seal, seal.length + 1));
    assertRefused(records, host.owner.state.era().encode());
  }

  @Test
  void aLedgerVouchesForNothingBeforeItsSealAndTakesNoRecordAfterIt() throws Exception {
    Host.Box ledger = loaded(Replica.records(replica.tree));
    assertThat(ledger.refusal(FrameType.VOUCH, new byte[0])).isEqualTo("MISUSE");
    ledger.ask(FrameType.RESUME, seal);
    assertThat(ledger.refusal(FrameType.RECORDS, new byte[0])).isEqualTo("MISUSE");
    assertThat(ledger.refusal(FrameType.RESUME, seal)).isEqualTo("MISUSE");
    Voucher greeting = Voucher.of(ledger.ask(FrameType.VOUCH, new byte[0]));
    assertThat(greeting.to()).isEqualTo(replica.size());
    assertThat(greeting.incarnation()).isNotEqualTo(replica.vouch().incarnation());
  }

  @Test
  void aLedgerTakesNewBundlesButNotTheKeysOfAnotherEra(@TempDir Path folder) throws Exception {
    replica.ledger.ask(FrameType.LOAD, host.nextSealed(Kind.COUNTER));
    Host.Box mereCounter = host.provisioned(Kind.COUNTER);
    host.owner.state = host.owner.state.withNewKeySet();
    host.owner.beginEra(folder);
    byte[] rekeyed = host.nextSealed(Kind.COUNTER);
    mereCounter.ask(FrameType.LOAD, rekeyed);
    assertThat(replica.ledger.refusal(FrameType.LOAD, rekeyed)).isEqualTo("REKEYED");
  }
}
