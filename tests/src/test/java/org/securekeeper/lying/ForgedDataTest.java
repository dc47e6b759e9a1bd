package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.RawClient.decode;
import static org.securekeeper.lying.Connection.INCONSISTENT;
import static org.securekeeper.lying.Connection.dataReply;

import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.ClientInfo;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.WhoAmIResponse;
import org.junit.jupiter.api.Test;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** The host changes what is stored. The client gets an error, and never other plaintext. */
class ForgedDataTest extends LyingHost {
  @Test
  void aPayloadThatIsFlippedTruncatedBlankedOrSwappedIsAnError() throws Exception {
    byte[] data = client.create(A, SECRET).data();
    for (int i = 0; i < data.length; i++) {
      assertThat(client.read(A, Arrays.copyOf(data, i))).isEqualTo(INCONSISTENT);
      if (i < 4 || i >= 8) {
        assertThat(client.read(A, flipped(data, i))).isEqualTo(INCONSISTENT);
      }
    }
    assertThat(client.read(A, null)).isEqualTo(INCONSISTENT);
    assertThat(client.read(A, Arrays.copyOf(data, data.length + 1))).isEqualTo(INCONSISTENT);
    assertThat(client.read(B, data)).isEqualTo(INCONSISTENT);
    assertThat(client.read("/zookeeper/quota" + A, data)).isEqualTo(INCONSISTENT);
    assertThat(client.read(A, data)).isEqualTo(SECRET);
    assertThat(client.read(A, flipped(data, 4))).isEqualTo("closed UNKNOWN_KEY");
  }

  @Test
  void aNameThatIsMovedDuplicatedChangedOrInventedIsAnError() throws Exception {
    String child = client.create(A + B, "").name();
    assertThat(client.list(A, child)).isEqualTo("[" + B.substring(1) + "]");
    assertThat(client.list(B, child)).isEqualTo(INCONSISTENT);
    assertThat(client.list("/", child)).isEqualTo(INCONSISTENT);
    assertThat(client.list(A + B, child)).isEqualTo(INCONSISTENT);
    assertThat(client.list(A, child, child)).isEqualTo(INCONSISTENT);
    String changed = (child.charAt(0) == 'A' ? "B" : "A") + child.substring(1);
    for (String name : List.of(changed, child + "A", child.substring(1), "", "zookeeper", "..")) {
      assertThat(client.list(A, child, name)).as(name).isEqualTo(INCONSISTENT);
    }
  }

  @Test
  void sequentialSiblingsCannotSwapTheirData() throws Exception {
    Host.Box counter = host.provisioned(Kind.COUNTER);
    Stored first = number(counter, client.create(A + "-", SECRET + 1, SEQUENTIAL), 1);
    Stored second = number(counter, client.create(A + "-", SECRET + 2, SEQUENTIAL), 2);
    assertThat(client.read(A + "-0000000001", first.data())).isEqualTo(SECRET + 1);
    assertThat(client.read(A + "-0000000001", second.data())).isEqualTo(INCONSISTENT);
    assertThat(client.read(A + "-0000000002", first.data())).isEqualTo(INCONSISTENT);
  }

  @Test
  void aPendingNameOrValueNeverPassesAsAStoredOne() throws Exception {
    Stored pending = client.create(A, SECRET, SEQUENTIAL);
    byte[] unmarked = pending.data().clone();
    unmarked[1] = 0;
    for (String path : List.of(A, A + "0000000000")) {
      assertThat(client.read(path, pending.data())).isEqualTo(INCONSISTENT);
      assertThat(client.read(path, unmarked)).isEqualTo(INCONSISTENT);
    }
    assertThat(client.list("/", pending.name())).isEqualTo(INCONSISTENT);
    assertThat(client.list("/", pending.name().substring(1))).isEqualTo(INCONSISTENT);
  }

  @Test
  void theCounterNumbersNothingButAPendingPair() throws Exception {
    Host.Box counter = host.provisioned(Kind.COUNTER);
    Stored pending = client.create(A, SECRET, SEQUENTIAL);
    Stored plain = client.create(A, SECRET);
    List<Stored> forged =
        List.of(
            plain,
            number(counter, pending, 1),
            new Stored(plain.path(), pending.data()),
            new Stored(plain.path().replace("/", "/~"), pending.data()),
            new Stored(pending.path(), plain.data()),
            new Stored(pending.path(), client.create(B, SECRET, SEQUENTIAL).data()),
            new Stored(pending.path(), flipped(pending.data(), 40)),
            new Stored(pending.path(), new byte[0]),
            new Stored("", pending.data()),
            new Stored("/zookeeper/config", pending.data()));
    for (Stored input : forged) {
      assertThat(counter.refusal(FrameType.NUMBER, numberRequest(input, 2))).isEqualTo("INTEGRITY");
    }
    Stored invalid = client.create("/.." + A, SECRET, SEQUENTIAL);
    assertThat(counter.refusal(FrameType.NUMBER, numberRequest(invalid, 2))).isEqualTo("INVALID");
    assertThat(counter.refusal(FrameType.NUMBER, new byte[7])).isEqualTo("MALFORMED");
    assertThat(counter.refusal(FrameType.TLS, numberRequest(pending, 2))).isEqualTo("MISUSE");
    assertThat(number(counter, pending, -5).data()).isEqualTo(number(counter, pending, -5).data());
  }

  @Test
  void aDigestIdCannotBeInventedOrPiecedTogether() throws Exception {
    List<ACL> acl = List.of(digest(Host.CANARY + ":" + Host.CANARY), digest("bob:hash"));
    SetACLRequest stored =
        decode(
            client.ask(OpCode.setACL, new SetACLRequest(A, acl, -1)),
            new RequestHeader(),
            new SetACLRequest());
    client.tell(client.header(-101));
    String[] first = stored.getAcl().get(0).getId().getId().split(":");
    String[] second = stored.getAcl().get(1).getId().getId().split(":");
    assertThat(shown(first[0] + ":" + first[1])).isEqualTo(Host.CANARY + ":" + Host.CANARY);
    assertThat(shown(second[0] + ":x")).isEqualTo("bob:x");
    assertThat(shown(second[0] + ":" + first[1])).isEqualTo(INCONSISTENT);
    assertThat(shown("mallory:hash")).isEqualTo(INCONSISTENT);
    assertThat(shown(client.create(A, "").name())).isEqualTo(INCONSISTENT);

    client.ask(OpCode.auth, new AuthPacket(0, "digest", ("bob:" + SECRET).getBytes(UTF_8)));
    for (String user : List.of(second[0], "mallory")) {
      client.ask(OpCode.whoAmI);
      var reply = new WhoAmIResponse(List.of(new ClientInfo("digest", user)));
      assertThat(client.answer(reply, new WhoAmIResponse()))
          .isEqualTo(user.equals("mallory") ? INCONSISTENT : null);
    }
  }

  private static ACL digest(String id) {
    return new ACL(31, new Id("digest", id));
  }

  private String shown(String storedId) throws Exception {
    client.ask(OpCode.getACL, new GetACLRequest(A));
    GetACLResponse result = new GetACLResponse();
    String fault =
        client.answer(
            new GetACLResponse(List.of(digest(storedId)), dataReply(new byte[0]).getStat()),
            result);
    return fault != null ? fault : result.getAcl().get(0).getId().getId();
  }

  @Test
  void theScanFindsWhatIsClearByDesignAndWouldFindAKey() throws Exception {
    client.create("/zookeeper/config", "in plain sight");
    assertThat(host.seen()).contains("in plain sight");
    assertThat(host.secretsIn("x" + new String(host.owner.keys.get(2), ISO_8859_1))).hasSize(2);
    assertThat(host.secretsIn(SECRET)).hasSize(1);
  }
}
