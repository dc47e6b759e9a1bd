package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.lying.Connection.INCONSISTENT;

import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetEphemeralsRequest;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.WatcherEvent;
import org.junit.jupiter.api.Test;
import org.securekeeper.lying.Connection.Stored;

/** Under a policy, the host gives a restricted client everything that it has. */
class ColludingClientTest extends LyingHost {
  private static final String POLICY =
      """
      group staff = cn("alice") or (ou("Ops") and issuer("CN=clients"))
      /**  all: group(staff)
      /own/**  read: anyone
      /own/job-*  create: subject("CN=mallory") and size <= 8 and ephemeral
      /own/x*y*z  write: cn("mallory") and checksVersion and size >= 1
      /own/limited  admin: cn("mallory")
      /embargo  read: after("2999-01-01T00:00:00Z")
      """;

  private Connection mallory() throws Exception {
    host.owner.state = host.owner.state.withPolicy(POLICY);
    loadNext();
    return entry.connect(1, host.certificate("mallory"));
  }

  /** Whether the request reaches the host. If not, the client must get NOAUTH. */
  private static boolean passes(Connection from, int opcode, Record request) throws Exception {
    RequestHeader header = decode(from.ask(opcode, request), new RequestHeader());
    ReplyHeader reply =
        decode(from.tell(new ReplyHeader(header.getXid(), 0, -101)), new ReplyHeader());
    assertThat(reply.getErr()).isEqualTo(header.getType() == opcode ? -101 : -102);
    return header.getType() == opcode;
  }

  private static CreateRequest job(String path, int size, int mode) {
    return new CreateRequest(path, new byte[size], List.of(), mode);
  }

  @Test
  void nothingThatItAsksOutsideItsRightsGoesOut() throws Exception {
    Connection mallory = mallory();
    for (String path :
        List.of(A, "/embargo", "/own/../" + A, "/zookeeper/quota/own", "/zookeeper/securekeeper")) {
      assertThat(passes(mallory, OpCode.getData, new GetDataRequest(path, false)))
          .as(path)
          .isFalse();
    }
    for (String path :
        List.of("/own/a", "/zookeeper/config", "/zookeeper/quota/own/limited/zookeeper_limits")) {
      assertThat(passes(mallory, OpCode.getData, new GetDataRequest(path, false)))
          .as(path)
          .isTrue();
    }
    assertThat(passes(mallory, OpCode.create, job("/own/job-", 8, 3))).isTrue();
    assertThat(passes(mallory, OpCode.create, job("/own/job-", 9, 3))).isFalse();
    assertThat(passes(mallory, OpCode.create, job("/own/job-", 8, 2))).isFalse();
    assertThat(passes(mallory, OpCode.create, job("/own/jo", 8, 3))).isFalse();
    assertThat(passes(mallory, OpCode.setData, new SetDataRequest("/own/xayybz", new byte[1], 0)))
        .isTrue();
    assertThat(passes(mallory, OpCode.setData, new SetDataRequest("/own/xayybz", new byte[1], -1)))
        .isFalse();
    assertThat(passes(mallory, OpCode.setData, new SetDataRequest("/own/xayybz", new byte[0], 0)))
        .isFalse();
    assertThat(passes(mallory, OpCode.setData, new SetDataRequest("/own/xzy", new byte[1], 0)))
        .isFalse();
    assertThat(passes(client, OpCode.delete, new DeleteRequest(A, -1))).isTrue();
    assertThat(passes(client, OpCode.getData, new GetDataRequest("/zookeeper/securekeeper", false)))
        .isFalse();
  }

  @Test
  void nothingThatTheHostPlantsOutsideItsRightsComesIn() throws Exception {
    Connection mallory = mallory();
    Stored hidden = client.create(A, SECRET);
    Stored own = client.create("/own", "");
    assertThat(mallory.list("/", hidden.name(), own.name())).isEqualTo("[own]");
    assertThat(mallory.list("/own", hidden.name())).isEqualTo(INCONSISTENT);
    assertThat(mallory.read("/own", hidden.data())).isEqualTo(INCONSISTENT);
    for (String path : List.of(hidden.path(), "/zookeeper/quota" + hidden.path())) {
      assertThat(mallory.tell(new ReplyHeader(-1, 0, 0), new WatcherEvent(1, 3, path))).isEmpty();
    }
    mallory.ask(OpCode.getEphemerals, new GetEphemeralsRequest("/"));
    GetEphemeralsResponse result = new GetEphemeralsResponse();
    assertThat(
            mallory.answer(new GetEphemeralsResponse(List.of(hidden.path(), own.path())), result))
        .isNull();
    assertThat(result.getEphemerals()).containsExactly("/own");
  }

  @Test
  void whatItWritesOpensNowhereElse() throws Exception {
    Stored job = mallory().create("/own/job-1", "planted", 1);
    assertThat(client.read(A, job.data())).isEqualTo(INCONSISTENT);
    assertThat(client.list("/", job.name())).isEqualTo(INCONSISTENT);
  }
}
