package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.lying.Connection.dataReply;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.WatcherEvent;
import org.junit.jupiter.api.Test;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Pki;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** What the threat model says that the host can do unless the deployment is verified, it can. */
class NotPromisedTest extends LyingHost {
  @Test
  void theHostSeesShapeAndSizes() throws Exception {
    Stored child = client.create(A + B, SECRET);
    assertThat(child.path()).startsWith(client.create(A, "").path() + "/");
    assertThat(child.data()).hasSize(SECRET.length() + 48);
  }

  @Test
  void theHostCanShowAnyValueEverSubmittedForANodeCommittedOrNot() throws Exception {
    Stored older = client.create(A, "older");
    client.create(A, "newer");
    assertThat(client.read(A, older.data())).isEqualTo("older");
  }

  @Test
  void theHostCanShowANameThatWasOnlyMentionedAndHideOneThatExists() throws Exception {
    client.create("/exists", "");
    GetDataRequest asked =
        decode(
            client.ask(OpCode.getData, new GetDataRequest("/mentioned", false)),
            new RequestHeader(),
            new GetDataRequest());
    assertThat(client.list("/", asked.getPath().substring(1))).isEqualTo("[mentioned]");
    assertThat(client.list("/zookeeper/quota", asked.getPath().substring(1)))
        .isEqualTo("[mentioned]");
  }

  @Test
  void theHostCanBlankTheBuiltInNodesAndWriteTheConfiguration() throws Exception {
    for (String path : List.of("/", "/zookeeper", "/zookeeper/quota")) {
      assertThat(client.read(path, new byte[0])).isEmpty();
    }
    assertThat(client.read("/zookeeper/config", "invented".getBytes(UTF_8))).isEqualTo("invented");
  }

  @Test
  void theHostCanPlaceASequentialCreateAtAnyNumberAnyNumberOfTimes() throws Exception {
    Host.Box counter = host.provisioned(Kind.COUNTER);
    Stored pending = client.create(A, SECRET, SEQUENTIAL);
    for (int number : List.of(7, 0, Integer.MIN_VALUE)) {
      assertThat(
              client.read(A + "%010d".formatted(number), number(counter, pending, number).data()))
          .isEqualTo(SECRET);
    }
  }

  @Test
  void statsErrorsAndEventsAreTheHostsWord() throws Exception {
    Stored stored = client.create(A, SECRET);
    GetDataResponse lie = dataReply(stored.data());
    lie.getStat().setVersion(1234);
    GetDataResponse result = new GetDataResponse();
    client.ask(OpCode.getData, new GetDataRequest(A, false));
    assertThat(client.answer(lie, result)).isNull();
    assertThat(result.getStat().getVersion()).isEqualTo(1234);
    assertThat(client.tell(new ReplyHeader(-1, 0, 0), new WatcherEvent(2, 3, stored.path())))
        .isNotEmpty();
  }

  @Test
  void anOldSealedFileLetsARevokedClientReadAllButWhatANewKeyEncrypts() throws Exception {
    Stored before = client.create(A, "before");
    host.owner.state = host.owner.state.revoking(alice.chain().get(0)).switchingWrites();
    loadNext();
    Connection bob = entry.connect(1, host.certificate("bob"));
    Stored after = bob.create(A, SECRET);

    Host.Box rolledBack = host.empty(Kind.ENTRY);
    rolledBack.ask(FrameType.LOAD, firstSealed);
    Connection revoked = rolledBack.connect(0, alice);
    assertThat(revoked.read(A, before.data())).isEqualTo("before");
    assertThat(bob.read(A, revoked.create(A, "still accepted").data())).isEqualTo("still accepted");
    Connection misled = rolledBack.connect(1, host.certificate("carol"));
    assertThat(revoked.read(A, misled.create(A, "later").data())).isEqualTo("later");
    assertThat(revoked.read(A, after.data())).isEqualTo("closed UNKNOWN_KEY");
  }

  @Test
  void theHostCanFreezeTimeAtTheBundles() throws Exception {
    host.clock = host.owner.now = Instant.now().minus(Duration.ofDays(3));
    Pki expired = host.clientCa.issue("CN=late", Pki.Terms.CLIENT.days(-4, -2));
    assertThat(host.provisioned(Kind.ENTRY).connect(0, expired).list("/")).isEqualTo("[]");
  }
}
