package org.securekeeper.chaos;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.chaos.Interruptions.atEachStep;
import static org.securekeeper.chaos.Interruptions.run;
import static org.securekeeper.chaos.Patience.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.CreateRequest;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Witness;
import org.securekeeper.owner.internal.witness.WitnessFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A kill or a full disk, at each step of writing a witness's folder, takes no anchor back. */
@Timeout(value = 40, unit = TimeUnit.MINUTES)
class WitnessInterruptionTrial {
  private static final int WRITES = 3;

  @TempDir Path folder;

  private static WitnessStatus stored(Path witness) throws Exception {
    try (WitnessFolder opened = WitnessFolder.open(witness)) {
      return new Witness(opened).status();
    }
  }

  private static void assertWrites(Ensemble ours) {
    var create = new CreateRequest("/n-", new byte[1], OPEN_ACL_UNSAFE, 2);
    await()
        .untilAsserted(
            () -> {
              try (RawClient client = ours.raw()) {
                assertThat(client.call(OpCode.create, create)).isZero();
              }
            });
  }

  /** With one witness, each write that a client has seen is one that this witness acknowledged. */
  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void aWitnessKeepsWhatItHasAcknowledgedAndComesBack(String kind) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of().verified())) {
      Path state = ours.witness(1).resolve("state");
      atEachStep(
          "witness",
          state,
          kind,
          environment -> {
            Path log = folder.resolve("struck-" + environment.get("FAULT_STEP") + ".log");
            long acknowledged = writeUntilStruck(ours, environment, log);
            assertThat(stored(ours.witness(1)).checkpoint().zxid())
                .isGreaterThanOrEqualTo(acknowledged);
            ours.launchWitness(1);
            assertWrites(ours);
            return Product.read(log).contains("FAULT\n");
          });
      ours.assertNoAlarm();
    }
  }

  /** Returns the zxid of the last write that was acknowledged. The witness is dead by then. */
  private static long writeUntilStruck(Ensemble ours, Map<String, String> environment, Path log)
      throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      long acknowledged = write(zk).join().getCzxid();
      ours.killWitness(1);
      Process witness =
          Product.start(
              Build.TODAY.with(environment).command("witness", "--dir", ours.witness(1)), log);
      try {
        for (int i = 0; i < WRITES; i++) {
          CompletableFuture<Stat> reply = write(zk);
          await().until(() -> reply.isDone() || Product.read(log).contains("FAULT\n"));
          if (Product.read(log).contains("FAULT\n")) {
            await().until(() -> hasFailed(witness, environment, log));
            assertThat(reply).as("the write that the witness could not store").isNotCompleted();
            break;
          }
          acknowledged = reply.join().getCzxid();
        }
        return acknowledged;
      } finally {
        Product.stop(witness.toHandle());
        zk.getTestable().injectSessionExpiration(); // closing would wait for the witness
      }
    }
  }

  private static boolean hasFailed(Process witness, Map<String, String> environment, Path log) {
    return environment.get("FAULT_KIND").equals("kill")
        ? !witness.isAlive()
        : Product.read(log).contains("No space left on device");
  }

  private static CompletableFuture<Stat> write(ZooKeeper zk) {
    CompletableFuture<Stat> reply = new CompletableFuture<>();
    zk.create(
        "/n-",
        new byte[1],
        OPEN_ACL_UNSAFE,
        CreateMode.PERSISTENT_SEQUENTIAL,
        (code, path, context, name, stat) -> {
          if (code == 0) {
            reply.complete(stat);
          } else {
            reply.cancel(false);
          }
        },
        null);
    return reply;
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void initLeavesNoOwnerWithoutItsWitness(String kind) throws Exception {
    Path owner = folder.resolve("owner");
    Path witness = folder.resolve("witness-1");
    atEachStep(
        "init --witness",
        folder,
        kind,
        environment -> {
          boolean struck =
              run(
                  environment,
                  "init",
                  "--no-passphrase",
                  "--owner",
                  owner,
                  "--witness",
                  "127.0.0.1:1");
          if (Files.exists(owner)) {
            try (OwnerFolder whole = OwnerFolder.open(owner)) {
              assertThat(stored(witness).checkpoint().head())
                  .isEqualTo(whole.state().era().checkpoint().head());
            }
          } else if (Files.exists(witness)) {
            assertThat(kind).as("only a kill leaves a folder that is of no use").isEqualTo("kill");
            assertThat(stored(witness).checkpoint().size()).isZero();
          }
          SafeFiles.deleteTree(owner);
          SafeFiles.deleteTree(witness);
          return struck;
        });
  }

  /** The one witness is replaced again and again, at two addresses in turn. */
  @ParameterizedTest
  @ValueSource(strings = {"kill", "full"})
  void aReplacementIsFinishedByRunningItAgainOrByProvision(String kind) throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of().verified())) {
      atEachStep(
          "witness replace",
          folder,
          kind,
          environment -> {
            Witnessing.Member old = witnessOf(ours);
            long had = ours.metric(1, "securekeeper_history_size");
            int next = old.number() + 1;
            List<Object> replace = new ArrayList<>(List.of("witness", "replace"));
            replace.addAll(List.of("--owner", ours.owner(), "--remove", old.address()));
            replace.addAll(List.of("--witness", ours.witnessAddress(2 - next % 2)));
            boolean struck = run(environment, replace.toArray());
            if (witnessOf(ours).number() == old.number()) {
              if (Files.exists(ours.witness(next))) {
                assertThat(Build.TODAY.runBriefly(replace.toArray()).failed())
                    .contains(ours.witness(next) + " is not an empty folder");
                SafeFiles.deleteTree(ours.witness(next));
              }
              Build.TODAY.runBriefly(replace.toArray()).ok();
            }
            assertThat(stored(ours.witness(next)).checkpoint().size()).isGreaterThanOrEqualTo(had);
            ours.killWitness(old.number());
            ours.launchWitness(next);
            ours.asOwner("provision").ok();
            assertWrites(ours);
            return struck;
          });
      ours.assertNoAlarm();
    }
  }

  private static Witnessing.Member witnessOf(Ensemble ours) throws Exception {
    try (OwnerFolder owner = OwnerFolder.open(ours.owner())) {
      return owner.state().witnessing().members().get(0);
    }
  }
}
