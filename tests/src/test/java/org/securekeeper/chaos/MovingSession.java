package org.securekeeper.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Patience.await;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ConnectResponse;
import org.securekeeper.kit.Ensemble;

/** A session that goes from replica to replica, while its last connection still writes. */
final class MovingSession {
  private static final int HOPS = 6;
  private static final int BURST = 20;

  private final Ensemble ours;
  private final SSLContext tls;

  MovingSession(Ensemble ours) throws Exception {
    this.ours = ours;
    this.tls = ours.credentials().sslContext(true);
  }

  /**
   * What takes effect of each connection's writes must be their beginning, with all that were
   * acknowledged and none that was sent after the move.
   */
  void travelFrom(int k) {
    record Trip(String name, List<Integer> acknowledged) {}
    Trip trip =
        await()
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(
                () -> {
                  String name = UUID.randomUUID().toString();
                  return new Trip(name, travel(k, name));
                },
                uninterrupted -> true);
    List<String> made = await().until(() -> nodesOf(trip.name), read -> true);
    List<String> expected = new ArrayList<>();
    for (int hop = 0; hop < HOPS; hop++) {
      String prefix = hop + ".";
      int count = (int) made.stream().filter(one -> one.startsWith(prefix)).count();
      assertThat(count).as("%s of %s", prefix, made).isBetween(trip.acknowledged.get(hop), BURST);
      IntStream.range(0, count).forEach(i -> expected.add(prefix + i));
    }
    assertThat(made).isEqualTo(expected);
  }

  /** Returns how many writes were acknowledged on each connection. */
  private List<Integer> travel(int k, String name) throws IOException {
    List<Integer> acknowledged = new ArrayList<>();
    List<Pipeline> connections = new ArrayList<>(List.of(new Pipeline(tls, ours.port(k))));
    try {
      ConnectResponse session = connections.get(0).start(30_000);
      for (int hop = 0; hop < HOPS; hop++) {
        Pipeline old = connections.get(hop);
        Pipeline next = new Pipeline(tls, ours.port((k + hop) % 3 + 1));
        connections.add(next);
        next.handshake();
        for (int i = 0; i <= BURST; i++) {
          if (i == BURST) {
            next.resume(session);
          }
          String path = "%s/%s_%d.%d_".formatted(Workload.MOVED, name, hop, i);
          old.create(path, CreateMode.PERSISTENT_SEQUENTIAL);
        }
        acknowledged.add(old.acknowledged(BURST + 1));
      }
      connections.get(HOPS).endSession();
      return acknowledged;
    } finally {
      connections.forEach(Pipeline::close);
    }
  }

  /** Each as HOP.WRITE, in the order in which they were made. */
  private List<String> nodesOf(String name) throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      return zk.getChildren(Workload.MOVED, false).stream()
          .map(child -> child.split("_"))
          .filter(parts -> parts[0].equals(name))
          .sorted(Comparator.comparing(parts -> parts[2]))
          .map(parts -> parts[1])
          .toList();
    }
  }
}
