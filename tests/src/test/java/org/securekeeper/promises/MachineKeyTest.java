package org.securekeeper.promises;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.write;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostScan;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;

/** The key that opens the sealed bundle must not travel with dumps or with the data. */
class MachineKeyTest {
  @TempDir Path folder;

  @BeforeEach
  void needsTheKeyInAFile() {
    assumeTrue(Product.platform().equals("VIRTUAL"), "only VIRTUAL seals with a file's key");
  }

  @Regression("[the key in the heap]")
  void noDumpHasItWhetherItIsNewOrRead() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      assertOutOfDumps(ours);
      ours.restart();
      ours.asOwner("provision").ok();
      assertOutOfDumps(ours);
    }
  }

  private void assertOutOfDumps(Ensemble ours) throws Exception {
    write(ours.credentials(), ours, "/" + ours.pid(1));
    String heap = Files.readString(HostScan.dumpHeap(ours.pid(1), folder), ISO_8859_1);
    String key = Files.readString(ours.host(1).resolve("keys/virtual-machine.key"), ISO_8859_1);
    String sealed = Files.readString(ours.host(1).resolve("keys/keys.sealed"), ISO_8859_1);
    String sealedPart = sealed.substring(sealed.length() - 80, sealed.length() - 48);
    assertThat(heap.contains(sealedPart)).as("the search finds what is there").isTrue();
    assertThat(heap.contains(key)).as("the key in the heap").isFalse();

    Path process = Path.of("/proc/" + ours.pid(1));
    assertThat(Files.readString(process.resolve("limits"))).containsPattern("core file size +0 ");
    assertThat(Files.readString(process.resolve("coredump_filter"))).isEqualTo("00000000\n");
  }

  @Regression("[keyDir=alias/keys]")
  void aKeyFolderThatALinkPutsAmongTheDataIsRefused() throws Exception {
    Path data = Files.createDirectories(folder.resolve("data"));
    Files.createSymbolicLink(folder.resolve("alias"), data);
    Files.createSymbolicLink(
        data.resolve("version-2"), Files.createDirectory(folder.resolve("disk")));
    for (String keyDir : List.of("alias/keys", "disk/keys", "outside/../data/keys")) {
      assertThat(doctor(keyDir).output())
          .as("keyDir=" + keyDir)
          .contains("would get the keys with the data");
    }
    assertThat(doctor("data/../keys").ok()).contains("it will wait");
  }

  private Product.Result doctor(String keyDir) throws Exception {
    Path zooCfg =
        Files.write(
            folder.resolve("zoo.cfg"),
            List.of(
                "dataDir=data",
                "clientPortAddress=127.0.0.1",
                "clientPort=" + Ports.block(),
                "securekeeper.deployment=" + "00".repeat(32),
                "securekeeper.keyDir=" + keyDir));
    return Product.run(BUILD.command("doctor", zooCfg).directory(folder.toFile()));
  }
}
