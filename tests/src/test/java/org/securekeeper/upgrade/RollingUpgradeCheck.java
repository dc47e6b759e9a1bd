package org.securekeeper.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Build.TODAY;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;

/** The upgrade that docs/operating.md describes, on three replicas of a release, under load. */
@ForEachRelease
class RollingUpgradeCheck {
  private static final List<Integer> REPLICAS = List.of(1, 2, 3);
  private static final int READS_AT_ONCE = 500;

  @Parameter Release release;
  private final List<ZooKeeper> clients = new ArrayList<>();
  private Ensemble ensemble;
  private Load load;

  @AfterEach
  void stop() throws InterruptedException {
    if (load != null) {
      load.close();
    }
    for (ZooKeeper client : clients) {
      client.close();
    }
    clients.clear();
    if (ensemble != null) {
      ensemble.close();
    }
  }

  @Test
  void noAcknowledgedWriteOrSessionIsLost(@TempDir Path folder) throws Exception {
    Build old = release.build();
    ensemble = new Ensemble(folder, 3, Options.of(), old);
    Map<String, Long> ephemerals = openSessions();
    load = new Load("/queue-", clients, Duration.ofMillis(20));
    int leader = ensemble.leader();
    List<Integer> followers = REPLICAS.stream().filter(k -> k != leader).toList();
    owner(TODAY).run("trust", "add");

    // The release leads, and today's build follows. Each build's owner provisions both builds.
    restart(followers.get(0), TODAY, old);
    assertThat(ensemble.leader()).isEqualTo(leader);
    owner(TODAY).run("rotate");
    assertEachReplicaReadsWhatEachWrites();

    // Today's build leads, and the release follows, since its last replica has to join anew.
    restart(leader, TODAY, TODAY);
    restart(followers.get(1), old, TODAY);
    assertThat(ensemble.leader()).isNotEqualTo(followers.get(1));
    owner(old).run("rotate");
    assertEachReplicaReadsWhatEachWrites();

    restart(followers.get(1), TODAY, TODAY);
    Path journal = ensemble.owner().resolve("journal.json");
    assertThat(new ObjectMapper().readTree(journal.toFile()).path("machines"))
        .as("each is pinned, with no flag")
        .hasSize(3);
    Map<String, String> todays = Measurements.of(TODAY, TODAY.nativeFolder());
    removeTrustInAllBut(todays);
    assertAllRunAndWriteWithTheThirdKey(todays.get("entry"));

    load.close();
    assertThat(load.faults).isSubsetOf("CONNECTIONLOSS");
    for (int k : REPLICAS) {
      assertHasEveryWriteAndEphemeral(k, ephemerals);
    }
    for (ZooKeeper client : clients) {
      await().until(() -> client.getEphemerals().size() == 1);
      assertThat(ephemerals).containsEntry(client.getEphemerals().get(0), client.getSessionId());
    }
  }

  /** Opens a session on each replica. Returns the session id that owns each ephemeral node. */
  private Map<String, Long> openSessions() throws Exception {
    Map<String, Long> ephemerals = new HashMap<>();
    for (int k : REPLICAS) {
      ZooKeeper client = connectTo(k);
      clients.add(client);
      String path = client.create("/member-", null, OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL);
      ephemerals.put(path, client.getSessionId());
      client.updateServerList(ensemble.connectString());
    }
    return ephemerals;
  }

  private Owner owner(Build build) {
    return new Owner(build, ensemble);
  }

  private ZooKeeper connectTo(int k) throws Exception {
    return ensemble.credentials().connect(ensemble.address(k));
  }

  /** Writes go on before the replica stops, while it is down, and after it is back. */
  private void restart(int k, Build server, Build provisioner) throws Exception {
    load.awaitMore(30);
    ensemble.kill(k);
    load.awaitMore(30);
    ensemble.launchWaitsForKeys(k, server);
    owner(provisioner).run("provision", ensemble.address(k));
    REPLICAS.forEach(ensemble::awaitServing);
    load.awaitMore(30);
  }

  /** The load's clients go where they like, so this makes sure of every pair of replicas. */
  private void assertEachReplicaReadsWhatEachWrites() throws Exception {
    try (ZooKeeper first = connectTo(1);
        ZooKeeper second = connectTo(2);
        ZooKeeper third = connectTo(3)) {
      for (ZooKeeper writer : List.of(first, second, third)) {
        byte[] data = ("from " + writer.getSessionId()).getBytes(UTF_8);
        String path = writer.create("/mixed-", data, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
        for (ZooKeeper reader : List.of(first, second, third)) {
          Load.catchUp(reader);
          assertThat(reader.getData(path, false, null)).isEqualTo(data);
        }
      }
    }
  }

  /** An enclave that has not changed since the release keeps its approval. */
  private void removeTrustInAllBut(Map<String, String> kept) throws Exception {
    List<String> approved = owner(TODAY).run("trust", "list").lines().toList();
    List<String> outdated = approved.stream().filter(one -> !kept.containsValue(one)).toList();
    if (!outdated.isEmpty()) {
      Object[] command = Stream.concat(Stream.of("trust", "remove"), outdated.stream()).toArray();
      owner(TODAY).run(command);
    }
  }

  private void assertAllRunAndWriteWithTheThirdKey(String measurement) throws Exception {
    JsonNode all = new ObjectMapper().readTree(owner(TODAY).run("status", "--json"));
    assertThat(all).hasSize(3);
    for (JsonNode replica : all) {
      assertThat(replica.path("measurement").asText()).isEqualTo(measurement);
      assertThat(replica.path("keys").path("3").asText()).isEqualTo("write");
    }
  }

  private void assertHasEveryWriteAndEphemeral(int k, Map<String, Long> ephemerals)
      throws Exception {
    try (ZooKeeper client = connectTo(k)) {
      client.sync("/");
      List<String> paths = List.copyOf(load.acknowledged.keySet());
      for (int from = 0; from < paths.size(); from += READS_AT_ONCE) {
        List<String> some = paths.subList(from, Math.min(from + READS_AT_ONCE, paths.size()));
        List<OpResult> results = client.multi(some.stream().map(Op::getData).toList());
        assertThat(results.stream().map(RollingUpgradeCheck::text).toList())
            .as("on replica %d", k)
            .isEqualTo(some.stream().map(load.acknowledged::get).toList());
      }
      for (var node : ephemerals.entrySet()) {
        assertThat(client.exists(node.getKey(), false))
            .as("%s on replica %d", node.getKey(), k)
            .hasFieldOrPropertyWithValue("ephemeralOwner", node.getValue());
      }
    }
  }

  private static String text(OpResult result) {
    return result instanceof OpResult.GetDataResult found
        ? new String(found.getData(), UTF_8)
        : "error " + ((OpResult.ErrorResult) result).getErr();
  }
}
