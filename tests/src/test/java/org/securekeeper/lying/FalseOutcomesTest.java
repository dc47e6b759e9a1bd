package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.encode;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.MultiResponse;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetDataResponse;
import org.apache.zookeeper.proto.SyncResponse;
import org.junit.jupiter.api.Test;
import org.securekeeper.lying.Connection.Stored;

/** The host of a verified deployment tells a client, or the ledger, a false outcome of a write. */
class FalseOutcomesTest extends VerifiedHost {
  private static final String NO_SUCH_EFFECT = "LEDGER_EFFECT";

  private Reply failed(Asked write, Code code, int part) throws Exception {
    return witnessed(replica, replica.fail(write, code, part));
  }

  private static Reply withParts(Reply reply, OpResult... results) {
    MultiResponse parts = new MultiResponse();
    List.of(results).forEach(parts::add);
    return reply.saying(parts);
  }

  private static OpResult error(Code code) {
    return new OpResult.ErrorResult(code.intValue());
  }

  @Test
  void aWriteThatWasNeverCommittedIsNotAcknowledgedLikeItsTwin() throws Exception {
    write(create(A, OLD));
    Asked first = client.ask(Op.delete(A, -1));
    Reply acknowledgement = committed(first);
    assertThat(first.gets(acknowledgement)).isEqualTo(OK);
    write(create(A, NEW));
    assertThat(client.ask(Op.delete(A, -1)).gets(acknowledgement)).isEqualTo(UNVOUCHED);
  }

  @Test
  void aSyncThatWasNeverCommittedIsNotAcknowledged() throws Exception {
    Asked honest = client.sync();
    assertThat(honest.gets(committed(honest))).isEqualTo(OK);
    Reply unfounded = new Reply(0, new SyncResponse("/"), replica.vouch());
    assertThat(client.sync().gets(witnessed(replica, unfounded))).isEqualTo(UNVOUCHED);
  }

  @Test
  void aFailureIsNotAcknowledgedAsASuccess() throws Exception {
    write(create(A, OLD));
    Asked honest = client.ask(Op.delete(A, 0));
    assertThat(honest.gets(failed(honest, Code.NOAUTH, 0))).isEqualTo("error NOAUTH");
    Asked write = client.ask(Op.delete(A, 0));
    assertThat(write.gets(failed(write, Code.NOAUTH, 0).saying(null))).isEqualTo(UNVOUCHED);
    assertThat(serve(connect().get(A))).isEqualTo(OLD);
  }

  @Test
  void aSuccessIsNotReportedAsAFailure() throws Exception {
    write(create(A, OLD));
    Asked write = client.ask(set(A, NEW, 0));
    assertThat(write.gets(committed(write).failing(Code.NOAUTH))).isEqualTo(UNVOUCHED);
  }

  @Test
  void aWriteThatIsHeldBackIsNotReportedAsAFailure() throws Exception {
    Asked honest = client.ask(create(A, OLD));
    assertThat(honest.gets(failed(honest, Code.NOAUTH, 0))).isEqualTo("error NOAUTH");
    Reply unfounded = new Reply(Code.NOAUTH.intValue(), null, replica.vouch());
    assertThat(client.ask(create(A, OLD)).gets(witnessed(replica, unfounded))).isEqualTo(UNVOUCHED);
  }

  @Test
  void anErrorAboutTheTreeNeedsItsCause() throws Exception {
    write(create(A, OLD));
    Asked holder = connect().ask(create(B, "", CreateMode.EPHEMERAL));
    committed(holder);
    Map<Code, Op> caused =
        Map.of(
            Code.NONODE, set(A + A, NEW, 0),
            Code.NODEEXISTS, create(A, NEW),
            Code.BADVERSION, set(A, NEW, 1),
            Code.NOCHILDRENFOREPHEMERALS, create(B + A, NEW));
    for (Code code : caused.keySet()) {
      Asked honest = client.ask(caused.get(code));
      assertThat(honest.gets(failed(honest, code, 0))).isEqualTo("error " + code);
      Asked write = client.ask(set(A, NEW, 0));
      assertThat(write.gets(failed(write, code, 0))).isEqualTo(UNVOUCHED);
      client = connect();
    }
  }

  @Test
  void twoWritesThatExpectOneVersionDoNotBothSucceed() throws Exception {
    write(create(A, OLD));
    Asked rival = connect().ask(set(A, OLD, 0));
    replica.fork().succeed(rival);
    write(set(A, NEW, 0));
    assertThat(replica.refusal(replica.entry(rival))).isEqualTo(NO_SUCH_EFFECT);
  }

  @Test
  void twoClientsDoNotBothCreateOneLock() throws Exception {
    Asked rival = connect().ask(create(A, OLD, CreateMode.EPHEMERAL));
    replica.fork().succeed(rival);
    write(create(A, NEW, CreateMode.EPHEMERAL));
    assertThat(replica.refusal(replica.entry(rival))).isEqualTo(NO_SUCH_EFFECT);
  }

  @Test
  void aFalseStatInAnAcknowledgementIsCaught() throws Exception {
    write(create(A, OLD));
    write(set(A, OLD, 0));
    Asked write = client.ask(set(A, NEW, 1));
    Reply reply = committed(write);
    ((SetDataResponse) reply.body()).getStat().setVersion(1);
    assertThat(write.gets(reply)).isEqualTo(UNVOUCHED);
  }

  /** A read would get DataInconsistency, which a writer could take for a failure. */
  @Test
  void aDamagedAcknowledgementEndsTheConnection() throws Exception {
    Stored other = write(create(A, OLD));
    Asked write = client.ask(create(B, NEW));
    assertThat(write.gets(committed(write).saying(new CreateResponse(other.path()))))
        .isEqualTo("closed INTEGRITY");
  }

  @Test
  void aWrongSequenceNumberIsCaught() throws Exception {
    Op next = create(A, NEW, CreateMode.PERSISTENT_SEQUENTIAL);
    Asked honest = client.ask(next);
    assertThat(honest.gets(committed(honest))).isEqualTo(A + "0000000000");
    assertThat(serve(client.get(A + "0000000000"))).isEqualTo(NEW);
    for (int number : List.of(0, 7)) {
      Asked write = client.ask(next);
      CreateRequest pending = (CreateRequest) write.operations().get(0).toRequestRecord();
      Stored placed =
          LyingHost.number(replica.ledger, new Stored(write.path(), pending.getData()), number);
      assertThat(write.gets(committed(write).saying(new CreateResponse(placed.path()))))
          .isEqualTo(UNVOUCHED);
      client = connect();
    }
  }

  @Test
  void aMultiDoesNotSucceedWithoutOneOfItsChecks() throws Exception {
    write(create(A, OLD));
    Asked honest = client.multi(create(B, NEW), Op.check(A, 0));
    assertThat(honest.gets(committed(honest))).isEqualTo("[ok, ok]");
    Asked write = client.multi(set(B, OLD, 0), Op.check(A, 1));
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(NO_SUCH_EFFECT);
  }

  @Test
  void halfOfAMultiThatSucceededCannotBeShown() throws Exception {
    write(create(A, OLD));
    Stored older = write(create(B, OLD));
    Stat before = replica.tree.statNode(older.path(), null);
    Asked write = client.multi(set(A, NEW, 0), set(B, NEW, 0));
    assertThat(write.gets(committed(write))).isEqualTo("[ok, ok]");
    assertCaught(
        reader -> reader.get(B),
        NEW,
        truth -> truth.saying(new GetDataResponse(older.data(), before)));
  }

  @Test
  void halfOfAMultiThatFailedCannotBeShown() throws Exception {
    Stored stored = write(create(A, OLD));
    Stat stat = replica.tree.statNode(stored.path(), null);
    Asked write = client.multi(set(A, NEW, 0), Op.delete(B, -1), Op.check(A, 1));
    assertThat(write.gets(failed(write, Code.NONODE, 1)))
        .isEqualTo("[error OK, error NONODE, error RUNTIMEINCONSISTENCY]");
    byte[] data = ((SetDataRequest) write.operations().get(0).toRequestRecord()).getData();
    assertCaught(
        reader -> reader.get(A), OLD, truth -> truth.saying(new GetDataResponse(data, stat)));
  }

  @Test
  void aMultiIsNotAcknowledgedInPartNorBlamedOnAnotherPart() throws Exception {
    write(create(A, OLD));
    Request multi = writer -> writer.multi(Op.check(A, 0), Op.delete(B, -1));
    Asked honest = multi.of(client);
    assertThat(honest.gets(failed(honest, Code.NONODE, 1))).isEqualTo("[error OK, error NONODE]");
    List<Lie> lies =
        List.of(
            truth -> withParts(truth, new OpResult.CheckResult(), error(Code.NONODE)),
            truth -> withParts(truth, new OpResult.CheckResult(), new OpResult.DeleteResult()),
            truth -> withParts(truth, error(Code.NONODE), error(Code.RUNTIMEINCONSISTENCY)));
    for (Lie lie : lies) {
      Asked write = multi.of(connect());
      assertThat(write.gets(lie.insteadOf(failed(write, Code.NONODE, 1)))).isEqualTo(UNVOUCHED);
    }
  }

  /** Java's client reads a part's error from its body, and the voucher covers its header. */
  @Test
  void aPartOfAMultiHasOneErrorInItsHeaderAndItsBody() throws Exception {
    for (Code inBody : List.of(Code.NONODE, Code.OK)) {
      Asked write = client.multi(Op.delete(B, -1));
      Reply reply = failed(write, Code.NONODE, 0);
      byte[] bytes = reply.bytes(new ReplyHeader(write.xid(), 0, 0));
      int beforeTheLastHeader = bytes.length - encode(new MultiHeader()).length - Integer.BYTES;
      ByteBuffer.wrap(bytes).putInt(beforeTheLastHeader, inBody.intValue());
      assertThat(client.hear(OpCode.multi, bytes))
          .isEqualTo(inBody == Code.NONODE ? "[error NONODE]" : UNVOUCHED);
    }
  }
}
