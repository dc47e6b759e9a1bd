package org.securekeeper.protocol.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.ForeignDataException;

class DataFolderTest {
  private static final String DEPLOYMENT =
      "6f0e3a8c0eb46e8834b43b03374ece43a030621d92a7437beb48f871e90f8d90";

  @TempDir Path folder;

  /** The golden mark of format 1. */
  @Test
  void aDataFolderHasItsMark() throws Exception {
    DataFolder.claim(folder, new Ownership(DEPLOYMENT, 2));
    assertThat(folder.resolve("securekeeper.format"))
        .hasContent("format=1\ndeployment=" + DEPLOYMENT + "\nkeys=2");
    assertThat(DataFolder.ownership(folder)).contains(new Ownership(DEPLOYMENT, 2));
  }

  /** The golden mark of a base. */
  @Test
  void aBaseCanBeNeitherClaimedNorCopiedUntilItIsComplete() throws Exception {
    Ownership owner = new Ownership(DEPLOYMENT, 1);
    Base base = new Base("ab".repeat(16), 0x200000007L, 1_700_000_000_000L);
    DataFolder.claim(folder, owner);
    DataFolder.markBase(folder, base);
    assertThat(folder.resolve("securekeeper.format"))
        .hasContent(
            "format=1\ndeployment="
                + DEPLOYMENT
                + "\nkeys=1\nbase=abababababababababababababababab\nzxid=200000007\ntime=1700000000000");
    assertThat(DataFolder.base(folder)).contains(base);
    assertThatThrownBy(() -> DataFolder.claim(folder, owner)).hasMessageContaining("is the base");
    assertThatThrownBy(() -> DataFolder.requireEncrypted(folder))
        .hasMessageContaining("is the base");

    DataFolder.unmarkBase(folder);
    assertThat(DataFolder.requireEncrypted(folder)).isEqualTo(owner);
  }

  @Test
  void anotherDeploymentOrKeySetCannotClaimIt() throws Exception {
    DataFolder.claim(folder, new Ownership(DEPLOYMENT, 2));
    for (var other : List.of(new Ownership(DEPLOYMENT, 3), new Ownership("0".repeat(64), 2))) {
      assertThatThrownBy(() -> DataFolder.claim(folder, other))
          .isInstanceOf(ForeignDataException.class);
    }
    assertThat(DataFolder.ownership(folder)).contains(new Ownership(DEPLOYMENT, 2));
  }

  @Test
  void plainZooKeepersDataIsNeverMarked() throws Exception {
    Files.createFile(Files.createDirectory(folder.resolve("version-2")).resolve("log.1"));
    assertThatThrownBy(() -> DataFolder.claim(folder, new Ownership(DEPLOYMENT, 1)))
        .isInstanceOf(ForeignDataException.class)
        .hasMessageContaining("securekeeper import");
    assertThat(DataFolder.isMarked(folder)).isFalse();
  }

  @Test
  void aLaterFormatAsksForANewerRelease() throws Exception {
    Files.writeString(
        folder.resolve("securekeeper.format"), "format=2\ndeployment=" + DEPLOYMENT + "\nkeys=1");
    assertThatThrownBy(() -> DataFolder.ownership(folder))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContaining("newer release");
  }
}
