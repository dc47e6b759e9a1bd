package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.server.DataNode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Change;
import org.securekeeper.history.internal.ledger.Entries;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Version;
import org.securekeeper.history.internal.ledger.VersionList;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * The node A has had three values under a policy that keeps them, and the host lies about those.
 */
class ForgedVersionsTest extends VerifiedHost {
  private static final String VERSIONS = "/zookeeper/securekeeper/versions/";
  private static final String POLICY = "/** all: cn(\"alice\")\nkeep " + A + "\n";

  private final List<Stored> values = new ArrayList<>();
  private final List<Long> zxids = new ArrayList<>();
  private String stored;

  @BeforeEach
  void writeThrice() throws Exception {
    putInForce(POLICY);
    for (Op write : List.of(create(A, OLD + 0), set(A, OLD + 1, 0), set(A, NEW, 1))) {
      values.add(write(write));
      zxids.add(replica.zxid);
    }
    stored = values.get(0).path();
  }

  private static List<Change> changes(Replica at) throws IOException {
    List<Change> all = new ArrayList<>();
    for (Archived one : at.archive) {
      all.addAll(Entry.parse(one.entry()).changes());
    }
    return all;
  }

  private List<Change> changes() throws IOException {
    return changes(replica);
  }

  private Asked list() throws IOException {
    Asked asked = client.read(OpCode.getChildren, VERSIONS + "list" + A); // the host gets a getData
    return new Asked(client, asked.xid(), OpCode.getChildren, asked.body());
  }

  private Asked version(long zxid) throws IOException {
    return client.get(VERSIONS + "0x" + Long.toHexString(zxid) + A);
  }

  private String names(int... versions) {
    return new TreeSet<>(
            IntStream.of(versions).mapToObj(i -> "0x" + Long.toHexString(zxids.get(i))).toList())
        .toString();
  }

  private byte[] present() {
    DataNode node = replica.tree.getNode(stored);
    return node == null ? new byte[Version.SIZE] : Records.versionOf(stored, node, false).bytes();
  }

  private Reply reply(byte[] value, byte[] present, VersionList base, List<Change> since)
      throws IOException {
    WireWriter body = new WireWriter().sized(value).bytes(present).bytes(base.encode());
    since.forEach(change -> body.bytes(change.added().bytes()));
    return witnessed(
        replica, new Reply(0, new Raw(body.toBytes()), replica.vouch(Question.ofVersions(stored))));
  }

  /** The list as it was before that change, with what is forgotten today. */
  private VersionList before(int change) throws IOException {
    VersionList was = changes().get(change).before();
    return new VersionList(
        was.chain(), was.last(), changes().get(changes().size() - 1).after().since());
  }

  private Reply truth(byte[] value) throws IOException {
    return reply(
        value,
        present(),
        before(0),
        changes().stream().filter(one -> one.added() != null).toList());
  }

  private void assertListIsCaught(Reply lie) throws Exception {
    assertThat(list().gets(truth(new byte[0]))).isEqualTo(names(0, 1, 2));
    assertThat(list().gets(lie)).isEqualTo(UNVOUCHED);
    client = connect();
  }

  @Test
  void eachVersionIsListedAndReadEvenAfterItsNodeHasGone() throws Exception {
    write(Op.delete(A, -1));
    assertThat(list().gets(truth(new byte[0]))).isEqualTo(names(0, 1, 2));
    assertThat(version(zxids.get(0)).gets(truth(values.get(0).data()))).isEqualTo(OLD + 0);
    assertThat(version(zxids.get(2)).gets(truth(values.get(2).data()))).isEqualTo(NEW);
  }

  @Test
  void noVersionCanBeLeftOut() throws Exception {
    assertListIsCaught(reply(new byte[0], present(), before(0), changes().subList(0, 1)));
    assertListIsCaught(reply(new byte[0], present(), before(0), changes().subList(1, 2)));
    assertListIsCaught(reply(new byte[0], present(), before(1), changes().subList(1, 2)));
    assertListIsCaught(reply(new byte[0], new byte[Version.SIZE], before(0), changes()));
    assertListIsCaught(reply(new byte[0], present(), VersionList.NONE, List.of()));
  }

  @Test
  void theHostCannotClaimThatAVersionIsForgotten() throws Exception {
    VersionList second = before(1);
    VersionList forgetful = new VersionList(second.chain(), second.last(), second.last());
    assertListIsCaught(reply(new byte[0], present(), forgetful, changes().subList(1, 2)));
    VersionList undated = new VersionList(second.chain(), 0, second.since());
    assertListIsCaught(reply(new byte[0], present(), undated, changes().subList(1, 2)));
  }

  @Test
  void theHostCannotSayThatAVersionDoesNotExist() throws Exception {
    Reply later = reply(new byte[0], present(), before(1), changes().subList(1, 2));
    assertThat(version(zxids.get(0)).gets(later)).isEqualTo(UNVOUCHED);
    client = connect();
    write(Op.delete(A, -1));
    Reply absent =
        new Reply(Code.NONODE.intValue(), null, replica.vouch(Question.ofNode(stored, 0)));
    assertThat(version(zxids.get(0)).gets(witnessed(replica, absent))).isEqualTo(UNVOUCHED);
  }

  @Test
  void aPayloadThatWasSubmittedAndNeverCommittedIsNoVersion() throws Exception {
    Asked failed = client.ask(set(A, "never", 2));
    byte[] payload = ((SetDataRequest) failed.operations().get(0).toRequestRecord()).getData();
    Replica fork = replica.fork();
    fork.succeed(failed);
    failed.gets(witnessed(replica, replica.fail(failed, Code.NOAUTH, 0)));

    assertThat(version(replica.zxid).gets(truth(payload))).isEqualTo("error NONODE");
    assertThat(version(zxids.get(1)).gets(truth(payload))).isEqualTo("error DATAINCONSISTENCY");
    byte[] invented = Records.versionOf(stored, fork.tree.getNode(stored), false).bytes();
    assertThat(version(fork.zxid).gets(reply(payload, invented, before(0), changes(fork))))
        .isEqualTo(UNVOUCHED);
  }

  @Test
  void oneVersionDoesNotPassForAnother() throws Exception {
    assertThat(version(zxids.get(0)).gets(truth(values.get(1).data())))
        .isEqualTo("error DATAINCONSISTENCY");
  }

  @Test
  void aListFromBeforeTheClientsWriteIsRefused() throws Exception {
    Reply old = truth(new byte[0]);
    write(set(A, NEW, 2));
    assertThat(list().gets(old)).isEqualTo("closed LIE_STALE");
  }

  @Test
  void whatTheOwnerHasPurgedIsShownToNobodyThoughTheHostStillHasIt() throws Exception {
    replica.commit(replica.entry(0, host.owner.purge(stored, zxids.get(1))));
    assertThat(list().gets(truth(new byte[0]))).isEqualTo(names(1, 2));
    assertThat(version(zxids.get(0)).gets(truth(values.get(0).data()))).isEqualTo("error NONODE");
  }

  @Test
  void theHostCannotPurgeByItselfOrWidenAPurge() throws Exception {
    byte[] order = host.owner.purge(stored, zxids.get(1)).bytes();
    order[8] = 0x7f; // the zxid's lowest byte
    assertThat(replica.fork().refusal(replica.entry(0, Intent.of(order))))
        .isEqualTo("LEDGER_INTENT");
    Intent other = host.owner.purge(write(create(B, OLD)).path(), replica.zxid);
    assertThat(replica.refusal(Entries.forgetting(replica.next(0), other, List.of(stored))))
        .isEqualTo("LEDGER_EFFECT");
  }

  @Test
  void aColluderWhoMayNotReadTheNodeTodayGetsNoVersionOfIt() throws Exception {
    putInForce("/** see, write: anyone\nkeep /**\n");
    Asked asked = version(zxids.get(0));
    assertThat(asked.opcode()).isEqualTo(OpCode.ping);
    assertThat(asked.gets(truth(values.get(0).data()))).isEqualTo("error NOAUTH");
  }
}
