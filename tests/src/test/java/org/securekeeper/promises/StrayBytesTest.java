package org.securekeeper.promises;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.promises.Subject.BUILD;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.messages.Messages;

/** Bytes that read as a huge length, on each port of replicas whose heap is far smaller. */
class StrayBytesTest {
  private static final int QUORUM = 30;
  private static final int ELECTION = 60;
  private static final int HUGE = 0x2000_0000;

  private static final List<byte[]> STRAY =
      List.of(
          "GET / HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n".getBytes(UTF_8),
          // A quorum packet, with its data and then with its credentials that long.
          new WireWriter().u32(11).u64(0).u32(HUGE).toBytes(),
          new WireWriter().u32(11).u64(0).u32(0).u32(1).u32(HUGE).toBytes(),
          new WireWriter().u32(11).u64(0).u32(0).u32(Integer.MAX_VALUE).toBytes(),
          // An election's first message, a client's, and a provisioning request.
          new WireWriter().u64(-65536).u64(9).u32(HUGE).toBytes(),
          new WireWriter().u32(HUGE).u64(0).toBytes(),
          new WireWriter().u32(Messages.MAGIC).u32(HUGE).toBytes(),
          new WireWriter().u32(Messages.MAGIC).u32(8).u32(HUGE).u32(0).toBytes(),
          new WireWriter().bytes("stmk".getBytes(UTF_8)).u32(HUGE).toBytes());

  @Regression("[the leader]")
  void noneEndsAReplicaOrASession(@TempDir Path folder) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 3, Options.of().flags("-Xmx128m"), BUILD);
        ZooKeeper zk = ours.connect()) {
      int leader = ours.leader();
      long session = zk.getSessionId();
      for (byte[] bytes : STRAY) {
        for (int offset : List.of(QUORUM, ELECTION, 0)) {
          send(ours.port(leader) + offset, bytes);
          assertThat(ours.log(leader)).as("the leader").doesNotContain("OutOfMemoryError");
        }
      }
      zk.create("/after", null, OPEN_ACL_UNSAFE, PERSISTENT);
      assertThat(zk.getSessionId()).isEqualTo(session);
      assertThat(ours.leader()).isEqualTo(leader);
    }
  }

  /** Returns when the replica has dealt with the bytes, and has hung up. */
  private static void send(int port, byte[] bytes) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(bytes);
      socket.shutdownOutput();
      try {
        socket.getInputStream().readAllBytes();
      } catch (SocketException reset) {
        return;
      }
    }
  }
}
