package org.securekeeper.owner.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.files.WrongPassphraseException;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

class OwnerFolderTest {
  @TempDir Path folder;

  @Test
  void everyPartOfTheStateIsThereWhenTheFolderOpensAgain() throws Exception {
    MemoryOwner owner = new MemoryOwner(folder);
    var replica = new Replicas.Replica(Set.of("alias"), 1, new byte[] {2}, 3, 4, 5);
    OwnerState saved =
        owner
            .state()
            .rekeyed(owner.secrets, false, true)
            .approving(List.of("bb"))
            .withSetting(Setting.CERTIFICATE_DAYS, "7")
            .withPolicy("/** all: anyone")
            .revoking(owner.certify("x"))
            .withNextSerial()
            .confirming("a:1", replica);
    try (OwnerFolder open = OwnerFolder.open(folder)) {
      open.save(saved);
    }
    try (OwnerFolder open = OwnerFolder.open(folder)) {
      assertThat(open.state()).usingRecursiveComparison().isEqualTo(saved);
    }
  }

  @Test
  void aWrongPassphraseHasAFailureOfItsOwn() throws Exception {
    OwnerFolder.create(folder, MemoryOwner.options("right"));
    try (OwnerFolder open = OwnerFolder.open(folder)) {
      assertThatThrownBy(() -> open.secrets(() -> "wrong"))
          .isInstanceOf(WrongPassphraseException.class);
    }
  }

  @Test
  void aSaveThatFailsLeavesTheStateAsItWas() throws Exception {
    OwnerFolder.create(folder.resolve("owner"), MemoryOwner.options(null));
    try (OwnerFolder open = OwnerFolder.open(folder.resolve("owner"))) {
      OwnerState before = open.state();
      Files.move(folder.resolve("owner"), folder.resolve("unmounted"));
      assertThatThrownBy(() -> open.save(before.withNewKey())).isInstanceOf(IOException.class);
      assertThat(open.state()).isSameAs(before);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"format\": 4}              | needs a newer release",
        "{\"format\": 1, hunter2      | Restore it from a backup",
        "{\"format\": 1, \"hunter2\": 1} | Restore it from a backup"
      })
  void aFileThatCannotBeReadIsNamedAndNeverQuoted(String content, String advice) throws Exception {
    Files.writeString(folder.resolve("owner.json"), content);
    assertThatThrownBy(() -> OwnerFolder.open(folder))
        .isInstanceOf(DamagedFileException.class)
        .hasMessageContainingAll("owner.json", advice)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aClientIsRecordedBeforeItsKeyIsWritten() throws Exception {
    MemoryOwner owner = new MemoryOwner(folder.resolve("owner"));
    Path belowAFile = Files.createFile(folder.resolve("file")).resolve("client");
    assertThatThrownBy(
            () -> ClientFolder.issue(owner, owner.secrets, "x", Duration.ofDays(1), belowAFile))
        .isInstanceOf(IOException.class);
    assertThat(owner.state().clients().all()).extracting(Clients.Client::name).containsExactly("x");
  }

  @Test
  void aClientsFolderWorksWhereverItIsCarried() throws Exception {
    MemoryOwner owner = new MemoryOwner(folder.resolve("owner"));
    ClientFolder.issue(owner, owner.secrets, "x", Duration.ofDays(1), folder.resolve("made"));
    Properties settings =
        ClientFolder.read(Files.move(folder.resolve("made"), folder.resolve("moved")));
    KeyStore keys =
        KeyStore.getInstance(
            new File(settings.getProperty("zookeeper.ssl.keyStore.location")),
            settings.getProperty("zookeeper.ssl.keyStore.password").toCharArray());
    assertThat(Sha256.hex(keys.getCertificate("client").getPublicKey().getEncoded()))
        .isEqualTo(owner.state().clients().all().get(0).keyHash());
  }
}
