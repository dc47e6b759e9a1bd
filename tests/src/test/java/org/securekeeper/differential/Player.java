package org.securekeeper.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Server;

/** Plays steps to one server, one at a time, and notes all that each session receives. */
final class Player implements AutoCloseable {
  private static final List<String> BUILT_IN =
      List.of("/zookeeper/quota", "/zookeeper/config", "/zookeeper", "/");

  private final Server server;
  private final SSLContext tls;
  private final ZooKeeper janitor;
  private final RawClient[] clients = new RawClient[Generator.SESSIONS];
  private final Map<Long, Long> sessions = new HashMap<>();
  private final Zxids zxids;
  private final boolean verified;
  private int xid;

  Player(Server server, boolean verified, Zxids zxids) throws Exception {
    this.zxids = zxids;
    this.verified = verified;
    this.server = server;
    tls = server.credentials().sslContext(true);
    janitor = server.connect();
    if (verified) {
      zxids.addExtra(2); // the janitor's open, after its session
    }
    janitor.addAuthInfo("digest", Generator.SUPER.getBytes(UTF_8));
  }

  /** One entry for each step, and then one for each session's last events. */
  List<String> play(List<Step> steps) throws Exception {
    List<String> transcript = new ArrayList<>();
    xid = 0;
    for (int session = 0; session < clients.length; session++) {
      connect(session, null);
    }
    for (Step step : steps) {
      transcript.add(play(step));
    }
    for (int session = 0; session < clients.length; session++) {
      transcript.add(exchange(new Step(session, OpCode.closeSession, List.of(), new byte[0], "")));
      clients[session].close();
    }
    emptyTheTree();
    return transcript;
  }

  private String play(Step step) throws IOException {
    RawClient client = clients[step.session()];
    // These are answered on arrival, and would overtake events that are on their way.
    boolean overtakes =
        List.of(OpCode.auth, OpCode.sasl, OpCode.deleteContainer).contains(step.opcode());
    String seen = overtakes ? exchange(ping(step)) : "";
    seen += exchange(step.opcode() == Step.RECONNECT ? ping(step) : step);
    boolean ends =
        step.opcode() == OpCode.closeSession
            || step.opcode() == OpCode.check
            || step.opcode() == 777
            || (step.opcode() == OpCode.auth && !seen.contains("ReplyHeader[-4, 0, 0]"));
    if (ends) {
      assertThat(client.receive()).as("the end of the connection after " + step).isNull();
    }
    if (ends || step.opcode() == Step.RECONNECT || seen.endsWith("closed")) {
      client.close();
      connect(step.session(), step.opcode() == OpCode.closeSession ? null : client.session());
    }
    return seen;
  }

  private static Step ping(Step step) {
    return new Step(step.session(), OpCode.ping, List.of(), new byte[0], "");
  }

  /** The events that one change causes come in the order of a hash set, so they are sorted. */
  private String exchange(Step step) throws IOException {
    RawClient client = clients[step.session()];
    int sent = step.opcode() == OpCode.auth ? -4 : step.opcode() == OpCode.ping ? -2 : ++xid;
    client.send(
        ByteBuffer.allocate(8 + step.body().length)
            .putInt(sent)
            .putInt(step.opcode())
            .put(step.body())
            .array());
    List<String> events = new ArrayList<>();
    byte[] message = client.receive();
    for (; message != null && ByteBuffer.wrap(message).getInt() == -1; message = client.receive()) {
      events.add(Transcript.of(message, step, sessions, zxids));
    }
    events.sort(null);
    if (verified && message != null && takesExtraZxid(step, ByteBuffer.wrap(message).getInt(12))) {
      zxids.addExtra(ByteBuffer.wrap(message).getLong(4));
    }
    if (verified && message != null && countsUnderNoName(step, ByteBuffer.wrap(message))) {
      ByteBuffer.wrap(message).putInt(16, ByteBuffer.wrap(message).getInt(16) + 1);
    }
    return message == null
        ? "closed"
        : events + " " + Transcript.of(message, step, sessions, zxids);
  }

  /** Stock takes an empty path for the root, and then counts the root as its own descendant. */
  private static boolean countsUnderNoName(Step step, ByteBuffer reply) {
    return step.opcode() == OpCode.getAllChildrenNumber
        && reply.getInt(12) == 0
        && ByteBuffer.wrap(step.body()).getInt() == 0;
  }

  /** Stock gives no zxid to a sync, or to a multi on which its parser throws. */
  private static boolean takesExtraZxid(Step step, int error) {
    if (step.opcode() != OpCode.multi) {
      return step.opcode() == OpCode.sync && error == 0;
    }
    try {
      ByteBufferInputStream.byteBuffer2Record(
          ByteBuffer.wrap(step.body()), new MultiOperationRecord());
      return false;
    } catch (IOException malformed) {
      return false;
    } catch (NullPointerException noAcl) {
      return true;
    }
  }

  private void connect(int session, ConnectResponse earlier) throws IOException {
    RawClient client = new RawClient(tls, server.port());
    long id =
        (earlier == null
                ? client.connect(0, new byte[16])
                : client.connect(earlier.getSessionId(), earlier.getPasswd()))
            .getSessionId();
    sessions.putIfAbsent(id, sessions.size() + 1L);
    clients[session] = client;
    if (verified && id != 0) { // a ping's reply has the zxid of the open
      client.send(ByteBuffer.allocate(8).putInt(-2).putInt(OpCode.ping).array());
      zxids.addExtra(ByteBuffer.wrap(client.receive()).getLong(4));
    }
  }

  private void emptyTheTree() throws Exception {
    for (String parent : BUILT_IN) {
      for (String name : janitor.getChildren(parent, false).stream().sorted().toList()) {
        String path = (parent.equals("/") ? "" : parent) + "/" + name;
        if (!BUILT_IN.contains(path)) {
          ZKUtil.deleteRecursive(janitor, path, 1000);
        }
      }
      janitor.setACL(parent, OPEN_ACL_UNSAFE, -1);
    }
  }

  @Override
  public void close() throws Exception {
    janitor.close();
    server.close();
  }
}
