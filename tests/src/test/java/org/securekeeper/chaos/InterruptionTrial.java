package org.securekeeper.chaos;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Interruptions.atEachStep;
import static org.securekeeper.chaos.Interruptions.run;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Stock;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A kill or a full disk, at each step of writing keys or data, leaves the old state or the new one.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class InterruptionTrial {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void initLeavesAWholeFolderOrNone(String kind) throws Exception {
    Path owner = folder.resolve("owner");
    atEachStep(
        "init",
        folder,
        kind,
        environment -> {
          boolean struck = run(environment, "init", "--no-passphrase", "--owner", owner);
          if (Files.exists(owner)) {
            try (OwnerFolder whole = OwnerFolder.open(owner)) {
              assertThat(whole.secrets(null).root()).hasSize(32);
              assertThat(owner.resolve("server-ca.pem")).isNotEmptyFile();
            }
          }
          SafeFiles.deleteTree(owner);
          return struck;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"term", "full"})
  void importLeavesAWholeFolderOrNothingAtAll(String kind) throws Exception {
    Path source;
    try (Stock stock = new Stock(folder.resolve("stock"), Options.of());
        ZooKeeper zk = stock.connect()) {
      source = stock.host(1).resolve("data");
      zk.create("/kept", new byte[1], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
    Path owner = folder.resolve("owner");
    Product.securekeeper("init", "--no-passphrase", "--owner", owner).ok();
    Path out = Files.createDirectory(folder.resolve("out"));
    Path data = out.resolve("data");
    atEachStep(
        "import",
        out,
        kind,
        environment -> {
          boolean struck =
              run(environment, "import", "--owner", owner, "--from", source, "--to", data);
          if (Files.exists(data)) {
            assertThat(Product.securekeeper("verify", "--owner", owner, "--from", data).ok())
                .contains(" 0 damaged");
            SafeFiles.deleteTree(data);
          }
          assertThat(out).isEmptyDirectory();
          return struck;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void aRotationIsFinishedByTheNextProvision(String kind) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of());
        RawClient client = ours.raw()) {
      atEachStep(
          "rotate",
          ours.owner(),
          kind,
          environment -> {
            String path = "/before-" + environment.get("FAULT_STEP");
            assertThat(
                    client.call(
                        OpCode.create, new CreateRequest(path, new byte[1], OPEN_ACL_UNSAFE, 0)))
                .isZero();
            boolean struck = run(environment, "rotate", "--owner", ours.owner());
            ours.asOwner("provision").ok();
            try (OwnerFolder owner = OwnerFolder.open(ours.owner())) {
              assertThat(owner.state().keys().isRotating()).isFalse();
              assertThat(owner.state().replicas().serial())
                  .isEqualTo(ours.metric(1, "securekeeper_bundle_serial"));
            }
            assertThat(client.call(OpCode.getData, new GetDataRequest(path, false))).isZero();
            return struck;
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void aReplicaRestartsWithItsOldKeysOrItsNewOnes(String kind) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of())) {
      try (RawClient client = ours.raw()) {
        assertThat(
                client.call(
                    OpCode.create, new CreateRequest("/kept", new byte[1], OPEN_ACL_UNSAFE, 0)))
            .isZero();
      }
      long[] serial = {ours.metric(1, "securekeeper_bundle_serial")};
      atEachStep(
          "sealing",
          ours.host(1).resolve("keys"),
          kind,
          environment -> {
            ours.stop();
            Files.deleteIfExists(ours.host(1).resolve("server.log"));
            ours.launch(1, environment); // which is also the restart after the step before
            ours.awaitServing(1);
            long inForce = ours.metric(1, "securekeeper_bundle_serial");
            try (RawClient client = ours.raw();
                OwnerFolder owner = OwnerFolder.open(ours.owner())) {
              assertThat(inForce).isIn(serial[0], owner.state().replicas().serial());
              assertThat(client.call(OpCode.getData, new GetDataRequest("/kept", false))).isZero();
            }
            serial[0] = inForce;
            Product.Result result = ours.asOwner("provision");
            boolean struck = ours.log(1).contains("FAULT\n");
            assertThat(result.code()).as(result.output()).isEqualTo(struck ? 1 : 0);
            if (struck && kind.equals("full")) {
              assertThat(result.output()).contains("No space left on device");
              assertThat(ours.metric(1, "securekeeper_bundle_serial")).isEqualTo(inForce);
            }
            return struck;
          });
    }
  }
}
