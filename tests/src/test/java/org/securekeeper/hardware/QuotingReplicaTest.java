package org.securekeeper.hardware;

import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.StandIns;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;

/** A replica that has its keys, on a bridge that gets quotes and copies output as on hardware. */
class QuotingReplicaTest {
  @TempDir static Path folder;
  private static Ensemble ours;
  private static Path script;
  private static Product.Result doctor;

  @BeforeAll
  static void start() throws Exception {
    ours = new Ensemble(folder, 1, Options.of());
    ours.stop();
    Path library = StandIns.quotingLibraryIn(folder.resolve("intel"));
    script = library.resolveSibling("sgx_qe_get_target_info");
    Path zooCfg = ours.host(1).resolve("zoo.cfg");
    Files.writeString(
        zooCfg, "securekeeper.nativeDir=" + StandIns.NATIVE + "\n", StandardOpenOption.APPEND);

    Build build = Build.TODAY.with(Map.of("LD_LIBRARY_PATH", library.getParent().toString()));
    Files.writeString(script, "0xe035");
    doctor = build.run("doctor", zooCfg);
    ours.launch(1, build);
    ours.awaitServing(1);
  }

  @AfterAll
  static void stop() {
    ours.close();
  }

  @Test
  void doctorAndTheOwnerBothHearWhyThereIsNoQuote() throws Exception {
    assertThat(doctor.failed())
        .containsPattern("(?m)^FAIL +evidence .*sgx_prv")
        .containsPattern("(?m)^ok +keys");
    Files.writeString(script, "0xe019");
    assertThat(ours.asOwner("provision").failed()).contains("cannot reach its service");
  }

  @Test
  void aLibraryThatHangsHoldsUpNeitherStatusNorClients() throws Exception {
    Files.writeString(script, "hang");
    Path log = folder.resolve("provision.log");
    Process provision = Product.start(Product.command("provision", "--owner", ours.owner()), log);
    await().until(QuotingReplicaTest::isQuoting);
    for (int i = 0; i < 20; i++) { // more than there are places for conversations
      await().until(() -> ReplicaStatus.ask(Address.parse(ours.address(1))).ready());
    }
    try (ZooKeeper zk = ours.connect()) {
      zk.create("/meanwhile", null, OPEN_ACL_UNSAFE, PERSISTENT);
    }
    assertThat(provision.isAlive()).as("all of that came before the owner's answer").isTrue();
    assertThat(provision.waitFor()).isOne();
    assertThat(Product.read(log)).contains("has not answered for 15 s", "pccs_url");
    assertThat(ours.asOwner("provision").failed()).contains("has not answered");

    Files.writeString(script, "0xe014");
    await().until(() -> ours.asOwner("provision").failed().contains("try again"));
  }

  private static boolean isQuoting() throws Exception {
    return Product.run(Product.process(Product.jdkTool("jcmd"), ours.pid(1), "Thread.print"))
        .ok()
        .contains("Bridge.reportTarget");
  }

  @Test
  void outputOfAnySizeLeavesTheEnclaveInWholeWords() throws Exception {
    try (ZooKeeper zk = ours.connect()) {
      for (int size : List.of(0, 1, 7, 1001, 262_141, 262_147, 1_000_003)) {
        byte[] data = new byte[size];
        new Random(size).nextBytes(data);
        zk.create("/" + size, data, OPEN_ACL_UNSAFE, PERSISTENT);
        assertThat(zk.getData("/" + size, false, null)).isEqualTo(data);
      }
    }
  }
}
