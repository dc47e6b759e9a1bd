package org.securekeeper.suite;

import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ExistsRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Calls;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Load;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.Pem;
import org.securekeeper.protocol.internal.Sha256;

/** Replacing a client CA, as docs/pki.md describes it. */
class ClientCaTest {
  @TempDir Path folder;

  @Test
  void aRootIsReplacedUnderLoadAndNoSessionIsLost() throws Exception {
    Pki old = Pki.root("CN=old root", Terms.CA);
    Pki next = Pki.root("CN=new root", Terms.CA.key("RSA-2048"));
    Ensemble.initOwner(folder, old);
    try (Ensemble ensemble = new Ensemble(folder, 3, Options.of())) {
      Calls calls = new Calls(ensemble, folder);
      List<Credentials> files = new ArrayList<>();
      List<ZooKeeper> clients = new ArrayList<>();
      Map<String, Long> ephemerals = new HashMap<>();
      for (int k = 1; k <= 3; k++) {
        files.add(calls.credentials(old.issue("CN=worker " + k, Terms.CLIENT)));
        ZooKeeper client = files.get(k - 1).connect(ensemble.connectString());
        clients.add(client);
        ephemerals.put(
            client.create("/alive-", null, OPEN_ACL_UNSAFE, EPHEMERAL_SEQUENTIAL),
            client.getSessionId());
      }
      Pki forgotten = old.issue("CN=forgotten", Terms.CLIENT);
      try (Load load = new Load("/work-", clients, Duration.ofMillis(5));
          RawClient left = calls.session(calls.credentials(forgotten))) {
        load.awaitMore(50);
        Path nextFiles = next.writeTo(folder.resolve("next"));
        ensemble
            .asOwner(
                "client-ca",
                "add",
                nextFiles.resolve("cert.pem"),
                "--key",
                nextFiles.resolve("key.pem"))
            .ok();
        ensemble.asOwner("provision").ok();
        load.awaitMore(50);
        assertThat(load.faults).as("adding a CA disturbs nobody").isEmpty();

        // The clients get new files, which ZooKeeper's client reads when it next connects.
        for (int k = 1; k <= 3; k++) {
          Credentials renewed = calls.credentials(next.issue("CN=worker " + k, Terms.CLIENT));
          renewed.config();
          Files.move(
              renewed.folder().resolve("both.pem"),
              files.get(k - 1).folder().resolve("both.pem"),
              StandardCopyOption.ATOMIC_MOVE);
        }
        try (RawClient early = calls.session(ensemble.addClient("early"))) {
          String hash = Sha256.hex(old.chain().get(0).getEncoded());
          assertThat(ensemble.asOwner("client-ca", "remove", hash.substring(0, 8)).ok())
              .contains("with a new payload key");
          assertThat(ensemble.asOwner("provision").ok()).contains("writing with key 2");
          assertThat(left.receive()).as("a connection that needs the old root").isNull();
          assertThat(early.call(OpCode.exists, new ExistsRequest("/", false)))
              .as("one under the new root")
              .isZero();
        }
        for (ZooKeeper client : clients) {
          await().until(() -> client.getEphemerals().size() == 1);
        }
        load.awaitMore(50);
        load.close();
        assertThat(load.faults).isSubsetOf("CONNECTIONLOSS");
        ZooKeeper reader = clients.get(0);
        Load.catchUp(reader);
        for (var node : ephemerals.entrySet()) {
          assertThat(reader.exists(node.getKey(), false).getEphemeralOwner())
              .isEqualTo(node.getValue());
        }
        assertThat(reader.getChildren("/", false).stream().map(name -> "/" + name))
            .containsAll(load.acknowledged.keySet());
      }
      for (ZooKeeper client : clients) {
        client.close();
      }
      calls.assertRefused(forgotten, "certificate_required");
      assertThat(ensemble.asOwner("client-ca", "list").ok())
          .hasLineCount(1)
          .startsWith("valid")
          .contains("CN=new root");
      assertThat(ensemble.asOwner("client-ca", "list", "--pem").ok())
          .isEqualTo(next.certificatesPem());
      assertThat(
              ensemble
                  .asOwner("client-ca", "remove", "--cert", folder.resolve("next/cert.pem"))
                  .failed())
          .contains("No valid client CA would be left");

      ensemble.asOwner("client-ca", "add", "--new").ok();
      assertThat(ensemble.asOwner("client", "add", "late", "--out", folder.resolve("late")).ok())
          .contains("can connect after the next 'provision'");
      assertThat(Pem.leaf(folder.resolve("late/cert.pem")).getIssuerX500Principal().getName())
          .startsWith("CN=SecureKeeper client CA");
      ensemble.asOwner("provision").ok();
      calls.session(new Credentials(folder.resolve("late"))).close();
    }
  }
}
