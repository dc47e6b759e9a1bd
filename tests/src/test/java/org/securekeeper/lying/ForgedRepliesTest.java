package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.kit.RawClient.encode;
import static org.securekeeper.lying.Connection.INCONSISTENT;
import static org.securekeeper.lying.Connection.dataReply;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateResponse;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.WatcherEvent;
import org.junit.jupiter.api.Test;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** The host answers what was not asked, and meddles with TLS records. */
class ForgedRepliesTest extends LyingHost {
  @Test
  void theReplyToOneRequestDoesNotAnswerAnother() throws Exception {
    Stored a = client.create(A, SECRET);
    client.ask(OpCode.getData, new GetDataRequest(A, false));
    client.ask(OpCode.getData, new GetDataRequest(B, false));
    assertThat(client.answer(dataReply(a.data()), new GetDataResponse())).isEqualTo(INCONSISTENT);
    client.ask(OpCode.create, new CreateRequest(B, null, List.of(), 0));
    assertThat(client.answer(new CreateResponse(a.path()), new CreateResponse()))
        .isEqualTo(INCONSISTENT);
  }

  @Test
  void aSecondReplyEndsTheConnection() throws Exception {
    byte[] data = client.create(A, SECRET).data();
    assertThat(client.read(A, data)).isEqualTo(SECRET);
    assertThat(client.answer(dataReply(data), new GetDataResponse()))
        .isEqualTo("closed UNSOLICITED");
  }

  @Test
  void aReplyOfAnotherTypeEndsTheConnection() throws Exception {
    Stored a = client.create(A, SECRET);
    client.ask(OpCode.getChildren, new GetChildrenRequest("/", false));
    assertThat(client.answer(dataReply(a.data()), new GetDataResponse()))
        .isEqualTo("closed MALFORMED");
    Connection other = entry.connect(0, alice);
    other.ask(OpCode.delete, new DeleteRequest(A, -1));
    assertThat(other.answer(dataReply(a.data()), new GetDataResponse()))
        .isEqualTo("closed MALFORMED");
  }

  @Test
  void aReplyBeforeTheHandshakeOrTheFirstRequestEndsTheConnection() throws Exception {
    for (Connection early :
        List.of(entry.open(1, alice).step(), entry.open(2, alice).shakeHands())) {
      assertThat(early.tell(dataReply(new byte[48]))).isEmpty();
      assertThat(early.failure).isEqualTo("UNSOLICITED");
    }
  }

  @Test
  void anEventWithAnInventedPathOrTrailingBytesEndsTheConnection() throws Exception {
    ReplyHeader event = new ReplyHeader(-1, 0, 0);
    String stored = client.create(A, "").path();
    WatcherEvent real =
        decode(
            client.tell(event, new WatcherEvent(1, 3, stored)),
            new ReplyHeader(),
            new WatcherEvent());
    assertThat(real.getPath()).isEqualTo(A);
    assertThat(client.tell(event, new WatcherEvent(1, 3, stored + stored))).isEmpty();
    assertThat(client.failure).isEqualTo("INTEGRITY");
    Connection other = entry.connect(0, alice);
    assertThat(other.tell(event, new WatcherEvent(1, 3, stored), new Stat())).isEmpty();
    assertThat(other.failure).isEqualTo("MALFORMED");
  }

  @Test
  void aRecordThatIsReplayedDroppedChangedOrMisdeliveredEndsTheConnection() throws Exception {
    byte[] once = client.prepare(OpCode.delete, new DeleteRequest(A, -1));
    client.send(FrameType.TLS, once);
    assertThat(client.hostGot()).isNotEmpty();
    assertEnds(client, once);

    Connection dropping = entry.connect(1, alice);
    dropping.prepare(OpCode.ping);
    assertEnds(dropping, dropping.prepare(OpCode.delete, new DeleteRequest(A, -1)));

    Connection changing = entry.connect(2, alice);
    assertEnds(changing, flipped(changing.prepare(OpCode.delete, new DeleteRequest(A, -1)), 20));

    assertEnds(entry.connect(3, alice), entry.connect(4, alice).prepare(OpCode.ping));
  }

  @Test
  void onlySeveralMessagesAtOnceTakeASecondRecord() throws Exception {
    WatcherEvent changed = new WatcherEvent(3, 3, client.create(A, "").path());
    byte[] one = Connection.sized(encode(new ReplyHeader(-1, 0, 0), changed));
    byte[] three = ByteBuffer.allocate(3 * one.length).put(one).put(one).put(one).array();
    assertThat(entry.send(FrameType.ZOOKEEPER, 0, one))
        .extracting(Host.Answer::type)
        .containsExactly(FrameType.TLS);
    assertThat(entry.send(FrameType.ZOOKEEPER, 0, three))
        .extracting(Host.Answer::type)
        .containsExactly(FrameType.TLS, FrameType.TLS);
  }

  private static void assertEnds(Connection connection, byte[] records) throws Exception {
    connection.send(FrameType.TLS, records);
    assertThat(connection.hostGot()).isEmpty();
    assertThat(connection.failure).isEqualTo("TLS");
  }

  @Test
  void aWholeConnectionCannotBeReplayed() throws Exception {
    client.create(A, SECRET);
    entry.send(FrameType.OPEN, 1, Connection.settings(host.clock));
    List<Host.Answer> answers = new ArrayList<>();
    for (byte[] flight : client.flights) {
      answers.addAll(entry.send(FrameType.TLS, 1, flight));
    }
    assertThat(answers)
        .extracting(Host.Answer::type)
        .contains(FrameType.FAILED)
        .doesNotContain(FrameType.ESTABLISHED, FrameType.ZOOKEEPER);
  }

  @Test
  void theNextClientOfAHandleGetsNothingOfTheLast() throws Exception {
    byte[] data = client.create(A, SECRET).data();
    client.ask(OpCode.getData, new GetDataRequest(A, false));
    ReplyHeader owed = client.header(0);
    client.send(FrameType.CLOSE, new byte[0]);
    Connection next = entry.connect(0, host.certificate("bob"));
    assertThat(next.tell(owed, dataReply(data))).isEmpty();
    assertThat(next.failure).isEqualTo("UNSOLICITED");
  }
}
