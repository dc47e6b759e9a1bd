package org.securekeeper.shortpath;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SyncRequest;
import org.securekeeper.kit.Ensemble;

/**
 * Clients that all send bursts of reads and writes to one replica. Each reply must come in its
 * place, and each read must show the write that was sent last before it.
 */
final class Bursts {
  /** So that a read of it is answered in its turn, and not on the spot. */
  private static final int LARGE = 70_000;

  private record Sent(int xid, Integer number) {}

  private final Wire client;
  private final Random random;
  private final String path = "/" + UUID.randomUUID();
  private int written;
  private long zxid;

  private Bursts(Wire client, int seed) {
    this.client = client;
    this.random = new Random(seed);
  }

  static void assertInOrder(Ensemble ensemble, int replica) throws Exception {
    try (Crowd crowd = new Crowd()) {
      for (int i = 0; i < 4; i++) {
        crowd.once(new Bursts(new Wire(ensemble, replica), i)::run);
      }
    }
  }

  private void run() throws Exception {
    try (client) {
      client.create(path, 4, 0);
      for (int burst = 0; burst < 80; burst++) {
        List<Sent> sent = new ArrayList<>();
        for (int left = random.nextInt(8); left >= 0; left--) {
          sent.add(sendOne());
        }
        for (Sent request : sent) {
          check(request, client.receive());
        }
      }
    }
  }

  private Sent sendOne() throws Exception {
    int pick = random.nextInt(10);
    if (pick < 3) {
      byte[] data = Wire.data(++written, pick == 0 ? LARGE : 4);
      return new Sent(client.send(OpCode.setData, new SetDataRequest(path, data, -1)), null);
    }
    return pick == 3
        ? new Sent(client.send(OpCode.sync, new SyncRequest(path)), null)
        : new Sent(client.send(OpCode.getData, new GetDataRequest(path, false)), written);
  }

  private void check(Sent request, Wire.Message reply) throws Exception {
    assertThat(reply.header().getXid()).isEqualTo(request.xid());
    assertThat(reply.header().getErr()).isZero();
    assertThat(reply.header().getZxid()).isGreaterThanOrEqualTo(zxid);
    zxid = reply.header().getZxid();
    if (request.number() != null) {
      assertThat(reply.number()).isEqualTo(request.number());
    }
  }
}
