package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.lying.LyingHost.flipped;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.internal.Shows;

/**
 * The host of a verified deployment answers a read with something that its ledger does not have.
 */
class FalseReadsTest extends VerifiedHost {
  private static final String KID = Host.CANARY + "-kid";

  private static Stat statOf(Reply read) {
    return ((GetDataResponse) read.body()).getStat();
  }

  private static Lie showing(byte[] stored) {
    return truth -> truth.saying(new GetDataResponse(stored, statOf(truth)));
  }

  private static Lie listing(String... stored) {
    return truth -> truth.saying(new GetChildrenResponse(List.of(stored)));
  }

  @Test
  void anOlderValueIsCaught() throws Exception {
    Stored older = write(create(A, OLD));
    write(set(A, NEW, 0));
    assertCaught(reader -> reader.get(A), NEW, showing(older.data()));
  }

  @Test
  void aValueThatWasSubmittedAndNeverCommittedIsCaught() throws Exception {
    write(create(A, OLD));
    Op withheld = connect().ask(set(A, NEW, 0)).operations().get(0);
    byte[] stored = ((SetDataRequest) withheld.toRequestRecord()).getData();
    assertCaught(reader -> reader.get(A), OLD, showing(stored));
  }

  @Test
  void aBlankedRootIsCaught() throws Exception {
    write(set("/", NEW, 0));
    assertCaught(reader -> reader.get("/"), NEW, showing(new byte[0]));
  }

  @Test
  void aChangeToAnyFieldOfAStatButTheAclsVersionIsCaught() throws Exception {
    write(create(A, OLD));
    List<Consumer<Stat>> changes =
        List.of(
            stat -> stat.setCzxid(1234),
            stat -> stat.setMzxid(1234),
            stat -> stat.setPzxid(1234),
            stat -> stat.setCtime(1234),
            stat -> stat.setMtime(1234),
            stat -> stat.setVersion(1234),
            stat -> stat.setCversion(1234),
            stat -> stat.setEphemeralOwner(1234),
            stat -> stat.setDataLength(1234),
            stat -> stat.setNumChildren(1234));
    for (Consumer<Stat> change : changes) {
      assertCaught(
          reader -> reader.get(A),
          OLD,
          truth -> {
            change.accept(statOf(truth));
            return truth;
          });
    }
  }

  @Test
  void aHiddenChildIsCaught() throws Exception {
    write(create(A, ""));
    Stored shown = write(create(A + "/" + KID + 1, ""));
    write(create(A + "/" + KID + 2, ""));
    assertCaught(
        reader -> reader.read(OpCode.getChildren, A),
        List.of(KID + 1, KID + 2).toString(),
        listing(shown.name()));
  }

  @Test
  void aNameThatWasOnlyMentionedOrHasBeenDeletedIsCaught() throws Exception {
    write(create(A, ""));
    Stored deleted = write(create(A + "/" + KID + 1, ""));
    write(Op.delete(A + "/" + KID + 1, 0));
    Stored mentioned = new Stored(connect().get(A + "/" + KID + 2).path(), null);
    for (Stored absent : List.of(deleted, mentioned)) {
      assertCaught(reader -> reader.read(OpCode.getChildren, A), "[]", listing(absent.name()));
    }
  }

  /** Twice in the hash of the children, it would cancel itself out. */
  @Test
  void aNameThatIsListedTwiceGetsAnError() throws Exception {
    write(create(A, ""));
    Stored mentioned = new Stored(connect().get(A + "/" + KID).path(), null);
    assertThat(serve(client.read(OpCode.getChildren, A))).isEqualTo("[]");
    Asked read = client.read(OpCode.getChildren, A);
    assertThat(read.gets(listing(mentioned.name(), mentioned.name()).insteadOf(looked(read))))
        .isEqualTo("error DATAINCONSISTENCY");
  }

  @Test
  void aWrongCountOfDescendantsIsCaught() throws Exception {
    for (String path : List.of(A, A + B, A + B + B)) {
      write(create(path, ""));
    }
    assertCaught(
        reader -> reader.read(OpCode.getAllChildrenNumber, A),
        "count 2",
        truth -> truth.saying(new GetAllChildrenNumberResponse(1)));
  }

  @Test
  void aFalseNoNodeIsCaught() throws Exception {
    write(create(A, OLD));
    assertCaught(reader -> reader.get(A), OLD, truth -> truth.failing(Code.NONODE));
    assertCaught(reader -> reader.get(A), OLD, truth -> looked(connect().get(B)));
  }

  @Test
  void aNodeThatDoesNotExistIsNotShownWithTheStatAndVoucherOfAnother() throws Exception {
    write(create(A, OLD));
    assertCaught(
        reader -> reader.read(OpCode.exists, B),
        "error NONODE",
        truth -> looked(connect().read(OpCode.exists, A)));
  }

  @Test
  void aVoucherForLessThanTheReplyShowsIsCaught() throws Exception {
    Stored stored = write(create(A, OLD));
    Question less = Question.ofNode(stored.path(), Shows.STAT);
    assertCaught(
        reader -> reader.get(A),
        OLD,
        truth -> new Reply(0, truth.body(), replica.vouch(less), truth.anchors()));
  }

  @Test
  void aVoucherThatIsAlteredOrCutShortIsCaught() throws Exception {
    write(create(A, OLD));
    List<UnaryOperator<byte[]>> changes =
        List.of(
            bytes -> flipped(bytes, 0),
            bytes -> flipped(bytes, 16),
            bytes -> flipped(bytes, 25),
            bytes -> flipped(bytes, 32),
            bytes -> flipped(bytes, 55),
            bytes -> Arrays.copyOf(bytes, 55),
            bytes -> new byte[0]);
    for (UnaryOperator<byte[]> change : changes) {
      assertCaught(
          reader -> reader.get(A),
          OLD,
          truth -> {
            byte[] bytes = change.apply(truth.voucher().bytes());
            return new Reply(0, truth.body(), new Voucher(null, 0, 0, bytes));
          });
    }
  }

  @Test
  void aHiddenEphemeralIsCaught() throws Exception {
    Stored shown = write(create(A, "", CreateMode.EPHEMERAL));
    write(create(B, "", CreateMode.EPHEMERAL));
    assertCaught(
        reader -> reader.read(OpCode.getEphemerals, "/"),
        List.of(A, B).toString(),
        truth -> truth.saying(new GetEphemeralsResponse(List.of(shown.path()))));
  }

  @Test
  void anotherSessionsEphemeralsAreCaught() throws Exception {
    write(create(A, "", CreateMode.EPHEMERAL));
    Client holder = client;
    client = connect();
    assertCaught(
        reader -> reader.read(OpCode.getEphemerals, "/"),
        "[]",
        truth -> looked(holder.read(OpCode.getEphemerals, "/")));
  }

  @Test
  void aMultiReadThatMixesTwoMomentsOrHidesANodeIsCaught() throws Exception {
    write(create(A, OLD));
    write(create(B, OLD));
    Request both = reader -> reader.multi(Op.getData(A), Op.getData(B), Op.getData(A + B));
    List<OpResult> before = ((MultiResponse) looked(both.of(connect())).body()).getResultList();
    write(set(A, NEW, 0));
    write(set(B, NEW, 0));
    for (OpResult first : List.of(before.get(0), before.get(2))) {
      assertCaught(
          both,
          List.of(NEW, NEW, "error NONODE").toString(),
          truth -> {
            ((MultiResponse) truth.body()).getResultList().set(0, first);
            return truth;
          });
    }
  }

  @Test
  void aCloseIsNotAcknowledgedWhileTheSessionLives() throws Exception {
    Asked honest = client.ask(OpCode.closeSession);
    replica.end(client.session);
    assertThat(serve(honest)).isEqualTo(OK);
    assertThat(serve(connect().ask(OpCode.closeSession))).isEqualTo(UNVOUCHED);
  }
}
