package org.securekeeper.suite;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;

/** One replica with little memory, which exits if it runs out, meets each limit and goes on. */
class LimitsTest {
  private static final int HANDSHAKES = 24;
  private static final int ENCLAVES = 32;

  @TempDir static Path folder;
  static Ensemble ours;
  private final List<AutoCloseable> opened = new ArrayList<>();

  @BeforeAll
  static void start() throws Exception {
    Options options =
        Options.of(
                "securekeeper.maxHandshakes=" + HANDSHAKES, "securekeeper.maxEnclaves=" + ENCLAVES)
            .flags("-Xmx160m", "-XX:MaxDirectMemorySize=64m");
    ours = new Ensemble(folder, 1, options);
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  @AfterEach
  void everyEnclaveComesBack() throws Exception {
    for (AutoCloseable connection : opened) {
      connection.close();
    }
    await().until(() -> ours.metric(1, "securekeeper_enclaves_in_use") == 0);
    assertThat(ours.log(1)).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError");
  }

  private Socket open(byte[] firstBytes) throws IOException {
    Socket socket = new Socket("127.0.0.1", ours.port());
    opened.add(socket);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(firstBytes);
    return socket;
  }

  private RawClient client() throws Exception {
    RawClient client = ours.raw();
    opened.add(client);
    return client;
  }

  private static byte[] clientHello() throws Exception {
    SSLEngine engine = ours.credentials().sslContext(true).createSSLEngine();
    engine.setUseClientMode(true);
    ByteBuffer record = ByteBuffer.allocate(1 << 15);
    engine.wrap(ByteBuffer.allocate(0), record);
    return Arrays.copyOf(record.array(), record.position());
  }

  private static int create(RawClient client, String path, int size) throws IOException {
    return client.call(OpCode.create, new CreateRequest(path, new byte[size], OPEN_ACL_UNSAFE, 0));
  }

  @Test
  void thousandsOfSilentConnectionsTakeNoEnclaveAndAreClosed() throws Exception {
    byte[] hello = clientHello();
    Socket first = open(new byte[0]);
    for (int i = 0; i < 2000; i++) {
      open(Arrays.copyOf(hello, i % 2 == 0 ? 0 : i % hello.length));
    }
    assertThat(create(client(), "/despite-silence", 0)).isZero();
    assertThat(ours.metric(1, "securekeeper_enclaves_in_use")).isOne();
    assertThat(first.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void newcomersQueueBehindHalfOpenHandshakesAndCostNoEnclave() throws Exception {
    byte[] hello = clientHello();
    for (int i = 0; i < 2000; i++) {
      open(hello);
    }
    await().until(() -> ours.metric(1, "securekeeper_waiting_handshakes") > 1000);
    assertThat(ours.metric(1, "securekeeper_enclaves_in_use")).isLessThanOrEqualTo(HANDSHAKES);
    List<RawClient> real = new ArrayList<>(List.of(client())); // once the first have timed out
    ours.awaitLog(1, "the client took too long");
    for (AutoCloseable halfOpen : opened.subList(0, 2000)) {
      halfOpen.close();
    }
    await()
        .until(
            () ->
                ours.metric(1, "securekeeper_clients") == 1
                    && ours.metric(1, "securekeeper_waiting_handshakes") == 0);
    while (real.size() < ENCLAVES) {
      real.add(client());
    }
    for (RawClient client : real) {
      assertThat(client.call(OpCode.getData, new GetDataRequest("/", false))).isZero();
    }
    assertThat(open(hello).getInputStream().read())
        .as("no established client gives way")
        .isEqualTo(-1);
    ours.awaitLog(1, "failed: all " + ENCLAVES + " enclaves are in use");
  }

  @Test
  void eachClientOfAHerdGetsItsLargeReply() throws Exception {
    List<RawClient> herd = new ArrayList<>();
    while (herd.size() < ENCLAVES) {
      herd.add(client());
    }
    assertThat(create(herd.get(0), "/megabyte", 1_000_000)).isZero();
    for (RawClient client : herd) {
      client.send(
          RawClient.encode(
              new RequestHeader(1, OpCode.getData), new GetDataRequest("/megabyte", false)));
    }
    for (RawClient client : herd) {
      assertThat(client.receive()).hasSizeGreaterThan(1_000_000);
    }
  }

  @Test
  void aClientThatDoesNotReadIsHeldBackAndLosesNothing() throws Exception {
    int requests = 2500; // for more replies than the server has room for
    RawClient greedy = client();
    assertThat(create(greedy, "/large", 40_000)).isZero();
    ByteBuffer all = ByteBuffer.allocate(requests * 23 + 12);
    for (int xid = 1; xid <= requests; xid++) {
      byte[] request =
          RawClient.encode(
              new RequestHeader(xid, OpCode.getData), new GetDataRequest("/large", false));
      all.putInt(request.length).put(request);
    }
    all.putInt(8).putInt(requests + 1).putInt(OpCode.closeSession);
    greedy.socket.getOutputStream().write(all.array());

    await().until(() -> ours.metric(1, "outstanding_requests") == 0 && isHeldWithRepliesUnsent());
    assertThat(client().call(OpCode.getData, new GetDataRequest("/large", false))).isZero();
    for (int xid = 1; xid <= requests + 1; xid++) {
      ReplyHeader header = RawClient.decode(greedy.receive(), new ReplyHeader());
      assertThat(List.of(header.getXid(), header.getErr())).containsExactly(xid, 0);
    }
    assertThat(greedy.receive()).isNull();
  }

  @Test
  void whatAHeldClientLeftWaitingDoesNotRunOnceItHasReconnected() throws Exception {
    RawClient held = client();
    assertThat(create(held, "/ordered", 40_000)).isZero();
    ByteBuffer all = ByteBuffer.allocate(1 << 16);
    for (int xid = 1; xid <= 2000; xid++) {
      byte[] request =
          xid < 2000
              ? RawClient.encode(
                  new RequestHeader(xid, OpCode.getData), new GetDataRequest("/ordered", false))
              : RawClient.encode(
                  new RequestHeader(xid, OpCode.delete), new DeleteRequest("/ordered", -1));
      all.putInt(request.length).put(request);
    }
    held.socket.getOutputStream().write(all.array(), 0, all.position());
    await().until(LimitsTest::isHeldWithRepliesUnsent);

    try (RawClient again = new RawClient(ours.credentials().sslContext(true), ours.port())) {
      again.connect(held.session().getSessionId(), held.session().getPasswd());
      int answered = 0;
      while (held.receive() != null) {
        answered++;
      }
      assertThat(answered).isLessThan(2000);
      await().until(() -> ours.metric(1, "outstanding_requests") == 0);
      assertThat(again.call(OpCode.getData, new GetDataRequest("/ordered", false))).isZero();
    }
  }

  /** As "cons" shows a connection that is not read from, and cannot be written to. */
  private static boolean isHeldWithRepliesUnsent() throws Exception {
    return ours.word(1, "cons").contains("[4](queued=0,");
  }

  @Test
  void aTreeMayBeAThousandAndTwentyFourNamesDeep() throws Exception {
    RawClient client = client();
    for (int depth = 1; depth <= 1024; depth++) {
      assertThat(create(client, "/d".repeat(depth), 0)).isZero();
    }
    assertThat(create(client, "/d".repeat(1025), 0)).isEqualTo(-8);
    assertThat(create(client, "/d".repeat(500_000), 0)).isEqualTo(-8);
    ours.awaitLog(1, "more than 1024 names deep");
  }

  @Test
  void aFrameThatIsTooLongIsRefusedByItsLengthAlone() throws Exception {
    for (int length : List.of(1 << 20, Integer.MAX_VALUE, -1)) {
      RawClient client = client();
      client.socket.getOutputStream().write(ByteBuffer.allocate(4).putInt(length).array());
      assertThat(client.receive()).isNull();
    }
    ours.awaitLog(1, "longer than jute.maxbuffer");
  }
}
