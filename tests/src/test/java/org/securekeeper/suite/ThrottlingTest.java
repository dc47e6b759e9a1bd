package org.securekeeper.suite;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;

/** ZooKeeper's limits on connections and requests, and the sharing of enclaves. */
class ThrottlingTest {
  @TempDir Path folder;

  @Test
  void clientsShareEnclavesUpToTheLimitsAndFreeThemAgain() throws Exception {
    Options options =
        Options.of(
            "securekeeper.clientsPerEnclave=3",
            "securekeeper.maxEnclaves=2",
            "securekeeper.warmEnclaves=1");
    try (Ensemble ours = new Ensemble(folder, 1, options)) {
      List<RawClient> clients = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        clients.add(ours.raw());
        assertThat(ours.metric(1, "securekeeper_enclaves_in_use")).isEqualTo(i / 3 + 1);
        assertThat(
                clients
                    .get(i)
                    .call(OpCode.create, new CreateRequest("/" + i, null, OPEN_ACL_UNSAFE, 1)))
            .isZero();
      }
      assertThatThrownBy(ours::raw).isInstanceOf(IOException.class);
      ours.awaitLog(1, "all 2 enclaves are in use");
      assertThat(ours.asOwner("status").ok())
          .containsPattern(" ready .* 6/6 .*refuses new clients.*securekeeper.maxEnclaves");
      JsonNode status = new ObjectMapper().readTree(ours.asOwner("status", "--json").ok()).get(0);
      assertThat(List.of("ready", "problem", "clients", "maxClients", "full"))
          .map(name -> status.get(name).asText())
          .containsExactly("true", "", "6", "6", "true");
      assertThat(ours.metric(1, "securekeeper_clients")).isEqualTo(6);
      assertThat(ours.metric(1, "securekeeper_max_clients")).isEqualTo(6);
      assertThat(ours.metric(1, "securekeeper_waiting_handshakes")).isZero();
      for (RawClient client : clients) {
        assertThat(client.call(OpCode.getData, new GetDataRequest("/0", false))).isZero();
        client.close();
      }
      await().until(() -> ours.metric(1, "securekeeper_enclaves_in_use") == 0);
      assertThat(ours.asOwner("status").ok()).contains(" 0/6").doesNotContain("refuses");
      ours.raw().close();
    }
  }

  @Test
  void zooKeepersOwnLimitsHold() throws Exception {
    Options options =
        Options.of("maxClientCnxns=3", "globalOutstandingLimit=2").flags("-Djute.maxbuffer=5000");
    try (Ensemble ours = new Ensemble(folder, 1, options);
        RawClient client = ours.raw()) {
      try (RawClient second = ours.raw();
          RawClient third = ours.raw()) {
        assertThatThrownBy(ours::raw).isInstanceOf(IOException.class);
        ours.awaitLog(1, "Too many connections from /127.0.0.1 - max is 3");
      }

      // Far more in flight than the limit, from a client that reads nothing until it has sent all.
      assertThat(client.call(OpCode.setData, new SetDataRequest("/", new byte[5000 - 21], -1)))
          .isZero();
      int requests = 5000;
      CompletableFuture<Void> sent =
          CompletableFuture.runAsync(
              () ->
                  IntStream.rangeClosed(1, requests)
                      .forEach(
                          xid ->
                              send(client, xid, xid % 7 == 0 ? "/zookeeper/securekeeper" : "/")));
      await().until(() -> sent.isDone() || ours.word(1, "cons").contains("[0]("));
      for (int xid = 1; xid <= requests; xid++) {
        ReplyHeader header = RawClient.decode(client.receive(), new ReplyHeader());
        assertThat(List.of(header.getXid(), header.getErr()))
            .containsExactly(xid, xid % 7 == 0 ? -102 : 0);
      }
      await()
          .untilAsserted(
              () -> assertThat(ours.metric(1, "securekeeper_denials")).isEqualTo(requests / 7));

      client.send(
          RawClient.encode(
              new RequestHeader(1, OpCode.setData),
              new SetDataRequest("/", new byte[5000 - 20], -1)));
      assertThat(client.receive()).isNull();
      ours.awaitLog(1, "longer than jute.maxbuffer");
    }
  }

  private static void send(RawClient client, int xid, String path) {
    try {
      client.send(
          RawClient.encode(
              new RequestHeader(xid, OpCode.getData), new GetDataRequest(path, false)));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
