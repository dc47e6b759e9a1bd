package org.securekeeper.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Build.TODAY;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.jni.Disguise;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.WarmJvm;

/** What a release stored opens whole in today's build. Each test gets it as the release left it. */
@ForEachRelease
class StoredStateCheck {
  @TempDir static Path folders;
  @Parameter Release release;
  private StoredState stored;
  private Ensemble ensemble;
  private Owner releasedOwner;
  private Owner todaysOwner;

  @BeforeParameterizedClassInvocation
  void letTheReleaseWrite() throws Exception {
    stored = new StoredState(release, Files.createDirectory(folders.resolve(release.number())));
    ensemble = stored.ensemble;
    releasedOwner = new Owner(release.build(), ensemble);
    todaysOwner = new Owner(TODAY, ensemble);
  }

  @AfterEach
  void reset() throws IOException {
    stored.reset();
  }

  @AfterParameterizedClassInvocation
  void stop() {
    if (stored != null) {
      stored.close();
    }
  }

  @Test
  void theOwnersFolderGivesTheSameAnswers() throws Exception {
    assertThat(sameAnswer("client", "list")).containsPattern("(?m)^revoked .* leaver$");
    assertThat(sameAnswer("policy", "show")).isEqualTo(StoredState.POLICY);
    assertThat(sameAnswer("trust", "list")).containsPattern("[0-9a-f]{64}");
    assertThat(sameAnswer("settings", "certificateDays")).contains("=30");
    assertThat(sameAnswer("path", "encrypt", "/open/empty")).matches("(/[\\w-]{43}){2}\n");
  }

  @Test
  void theReleaseStillOpensAnOwnersFolderThatTodaysBuildHasSaved() throws Exception {
    todaysOwner.run("client", "revoke", "reader");
    assertThat(sameAnswer("client", "list")).containsPattern("(?m)^revoked .* reader$");

    // The secrets, the later server CA, the key ids and the policy all go into a new bundle.
    assertThat(ensemble.launchWaitsForKeys(1, release.build())).isFalse();
    releasedOwner.run("provision");
    assertThat(stored.read()).isEqualTo(stored.tree);
    assertThat(releasedOwner.run("policy", "show")).isEqualTo(StoredState.POLICY);
  }

  @Test
  void aBackupFromBeforeTheRekeyVerifies() throws Exception {
    assertThat(sameAnswer("verify", "--from", stored.backupBeforeRekey, "--old-keys"))
        .contains(": 0 damaged");
  }

  @Test
  void aBackupExportsAsTheSamePlaintext(@TempDir Path to) throws Exception {
    Path backup = stored.backupAfterRekey;
    releasedOwner.run("export", "--from", backup, "--to", to.resolve("old"));
    todaysOwner.run("export", "--from", backup, "--to", to.resolve("new"));
    Map<String, Node> exported = Node.tree(to.resolve("new"));
    assertThat(exported).isEqualTo(Node.tree(to.resolve("old")));
    assertHasAllThatWasWritten(exported);
  }

  @Test
  void todaysDevServesARestoredBackupFromTheReleasesFolder() throws Exception {
    Path data = ensemble.host(1).resolve("data");
    PathUtils.deleteDirectory(data);
    WarmJvm.run(TODAY, "restore", "--from", stored.backupAfterRekey, "--to", data);
    assertThat(Node.tree(data)).isEqualTo(Node.tree(stored.backupAfterRekey));
    ensemble.runDev(TODAY.with(WarmJvm.PASSPHRASE));
    assertServesAsTheReleaseDid();
  }

  @Test
  void todaysServerOnTheReleasesEnclavesStartsFromItsSealedKeysWithNoOwner() throws Exception {
    PathUtils.deleteDirectory(ensemble.owner());
    useEnclavesIn(release.build().nativeFolder());
    assertThat(ensemble.launchWaitsForKeys(1, TODAY)).isFalse();
    assertServesAsTheReleaseDid();
  }

  @Test
  void todaysEnclaveCodeUnsealsTheReleasesBundles() throws Exception {
    Path keys = ensemble.host(1).resolve("keys");
    byte[] machineKey = Files.readAllBytes(keys.resolve("virtual-machine.key"));
    Map<Kind, byte[]> bundles = sealedBundles(keys.resolve("keys.sealed"));
    Map<String, String> measurements =
        Measurements.of(release.build(), release.build().nativeFolder());
    Enclaves todays = new Enclaves(Images.in(TODAY.nativeFolder()), machineKey);
    for (Kind kind : bundles.keySet()) {
      byte[] measurement = HexFormat.of().parseHex(measurements.get(kind.toString()));
      try (Enclave same = new Disguise(measurement, machineKey).create(todays, kind);
          Enclave other = new Disguise(new byte[32], machineKey).create(todays, kind)) {
        same.call(Frame.LOAD, bundles.get(kind));
        assertThatThrownBy(() -> other.call(Frame.LOAD, bundles.get(kind)))
            .hasFieldOrPropertyWithValue("name", "SEALED_FOREIGN");
      }
    }
  }

  @Test
  void withNewMeasurementsTheReplicaWaitsUntilTheOwnerApprovesAndProvisionsIt(@TempDir Path changed)
      throws Exception {
    // A byte that is never loaded makes the measurements differ even if today's code does not.
    PathUtils.copyDirectory(TODAY.nativeFolder(), changed);
    for (Kind kind : Kind.values()) {
      Files.write(changed.resolve(kind + ".enclave"), new byte[1], APPEND);
    }
    useEnclavesIn(changed);
    assertThat(ensemble.launchWaitsForKeys(1, TODAY)).isTrue();
    Map<String, String> fresh = Measurements.of(TODAY, changed);
    assertThat(ensemble.asOwner(TODAY.with(WarmJvm.PASSPHRASE), "provision").failed())
        .contains(fresh.get("entry"));

    todaysOwner.run("trust", "add", fresh.get("entry"), fresh.get("counter"));
    todaysOwner.run("provision");
    assertServesAsTheReleaseDid();
  }

  private String sameAnswer(Object... command) throws Exception {
    String answer = todaysOwner.run(command);
    assertThat(answer).as("%s", List.of(command)).isEqualTo(releasedOwner.run(command));
    return answer;
  }

  private void useEnclavesIn(Path folder) throws IOException {
    Path zooCfg = ensemble.host(1).resolve("zoo.cfg");
    Files.writeString(zooCfg, "securekeeper.nativeDir=" + folder + "\n", APPEND);
  }

  /** As docs/stored-format.md has it: a header of 12 bytes, the manifest, and then the bundles. */
  private static Map<Kind, byte[]> sealedBundles(Path file) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(Files.readAllBytes(file)).position(12);
    takeSized(rest);
    return Map.of(Kind.ENTRY, takeSized(rest), Kind.COUNTER, takeSized(rest));
  }

  private static byte[] takeSized(ByteBuffer rest) {
    byte[] value = new byte[rest.getInt()];
    rest.get(value);
    return value;
  }

  private void assertHasAllThatWasWritten(Map<String, Node> tree) {
    assertThat(tree).containsKey("/zookeeper/quota/queue/zookeeper_limits");
    stored.written.forEach(
        (path, data) -> assertThat(tree.get(path).data()).as(path).isEqualTo(data));
  }

  private void assertServesAsTheReleaseDid() throws Exception {
    ensemble.awaitServing(1);
    Map<String, Node> served = stored.read();
    assertThat(served).isEqualTo(stored.tree);
    assertHasAllThatWasWritten(served);
    try (ZooKeeper dev = stored.dev.connect(ensemble.connectString());
        ZooKeeper reader = stored.reader.connect(ensemble.connectString())) {
      assertThatThrownBy(() -> dev.getData("/digest", false, null))
          .isInstanceOf(NoAuthException.class);
      assertThat(reader.getData("/open/empty", false, null)).isEmpty();
      assertThatThrownBy(() -> reader.getData("/queue", false, null))
          .isInstanceOf(NoAuthException.class);

      byte[] data = "today".getBytes(UTF_8);
      String next = dev.create("/queue/item-", data, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
      assertThat(next).endsWith("-%010d".formatted(served.get("/queue").stat().getNumChildren()));
      assertThat(dev.getData(next, false, null)).isEqualTo(data);
    }
    stored.assertTheRevokedClientIsRefused();
    assertIsMonitoredAsTheReleaseWas();
  }

  private void assertIsMonitoredAsTheReleaseWas() throws Exception {
    Monitoring released = stored.monitoring;
    for (String documented : Manual.of(release).metrics()) {
      assertThat(released.metrics()).as(documented).anyMatch(name -> name.endsWith(documented));
    }
    assertThat(released.status()).isNotEmpty();
    Monitoring todays = Monitoring.read(ensemble, TODAY);
    assertThat(todays.metrics()).as("the metrics").containsAll(released.metrics());
    assertThat(todays.status()).as("status --json").containsAllEntriesOf(released.status());
  }
}
