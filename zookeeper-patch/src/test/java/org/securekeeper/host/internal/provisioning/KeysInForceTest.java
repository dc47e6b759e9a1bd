package org.securekeeper.host.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.LoopbackDeployment;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.ForeignDataException;
import org.securekeeper.protocol.internal.failure.RefusedException;

class KeysInForceTest {
  private static SealedKeys older;
  private static SealedKeys newer;

  private final List<SealedKeys> announced = new ArrayList<>();
  @TempDir Path folder;
  private KeyFolder keyFolder;

  @BeforeAll
  static void seal(@TempDir Path elsewhere) throws Exception {
    try (var replica = new LoopbackDeployment(elsewhere)) {
      older = replica.provision();
      newer = replica.provision();
    }
  }

  private KeysInForce starting(Ownership data, SealedKeys keys) throws IOException {
    keyFolder =
        new KeyFolder(folder.resolve("keys"), LoopbackDeployment.ENCLAVES.platform().images());
    String deployment = older.manifest().ownership().deployment();
    return new KeysInForce(keyFolder, deployment, data, keys, announced::add);
  }

  @Test
  void newerKeysAreStoredAndPutInForce() throws Exception {
    KeysInForce inForce = starting(older.manifest().ownership(), older);
    inForce.adopt(newer, new byte[0], null);
    assertThat(inForce.keys()).isSameAs(newer);
    assertThat(announced).containsExactly(newer);
    assertThat(keyFolder.read(LoopbackDeployment.ENCLAVES).orElseThrow().encode())
        .isEqualTo(newer.encode());
  }

  @Test
  void aBundleThatWasOvertakenChangesNothing() throws Exception {
    KeysInForce inForce = starting(null, newer);
    for (SealedKeys late : List.of(older, newer)) {
      assertThatThrownBy(() -> inForce.adopt(late, new byte[0], null))
          .isInstanceOf(RefusedException.class);
    }
    assertThat(announced).isEmpty();
    assertThat(keyFolder.sealedFile()).doesNotExist();
  }

  @Test
  void aBundleWhoseSenderHasNotSeenTheOneInForceChangesNothing() throws Exception {
    KeysInForce inForce = starting(null, older);
    assertThatThrownBy(() -> inForce.adopt(newer, new byte[0], 0L))
        .hasMessageContaining("a bundle from elsewhere");
    assertThat(announced).isEmpty();
    inForce.adopt(newer, new byte[0], older.manifest().serial());
    assertThat(announced).containsExactly(newer);
  }

  @Test
  void keysThatCannotReadTheDataChangeNothing() throws Exception {
    KeysInForce inForce =
        starting(new Ownership(older.manifest().ownership().deployment(), 2), null);
    assertThatThrownBy(() -> inForce.adopt(newer, new byte[0], null))
        .isInstanceOf(ForeignDataException.class);
    assertThat(inForce.keys()).isNull();
    assertThat(keyFolder.sealedFile()).doesNotExist();
  }

  @Test
  void keysThatCannotBeStoredAreNotPutInForce() throws Exception {
    KeysInForce inForce = starting(null, older);
    Files.writeString(folder.resolve("keys"), "a file where the folder should be");
    assertThatThrownBy(() -> inForce.adopt(newer, new byte[0], null))
        .isInstanceOf(IOException.class);
    assertThat(inForce.keys()).isSameAs(older);
    assertThat(announced).isEmpty();
  }
}
