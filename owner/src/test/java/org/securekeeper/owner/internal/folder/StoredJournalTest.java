package org.securekeeper.owner.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.interfaces.ECKey;
import java.security.spec.ECPrivateKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.Sha256;

/**
 * Golden forms of the journal, the deposit and a sealed superDigest, written from
 * docs/stored-format.md by another implementation. The root secret is counting bytes, and the
 * signing key is the number 1. They must open for ever.
 */
class StoredJournalTest {
  private static final String JOURNAL =
      """
      {"format": 1, "revisions": ["aa"], "machines": {"h:1": "sgx:bb"}, "serial": 4,
       "certificatesUntil": 6, "newDeployment": true, "expiredClients": 2, "ahead": "Bw=="}
      """;

  private static final String DEPOSIT =
      """
      AAAAAQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJCQkJL8C5mqud1VK8ia5n5+CNtv/gViEtZxiuwTdoykEI
      ghaDFLLt0g4L8cS58STUf1uXvC8ZF6dyi20jxgCJJfy6m0KiagOJyaKtO8ku2q5yc7O4TK8C7i8Why6bRcnKIDyi
      sSSxMi2OCclfU/7bItsZUBv4e9LSgfmopBpbBcebUgumuCSWnqiRqrTM6n8NhnlXAWMWk9xqakNAx3LJzIjOMMGP
      HO8niUq5ZmPlBvV9dv/rZUiqPHTx8xRNVNBJbL0UMX3Wmb5Nt+KLHYHgmAO3X4KUB1o=
      """;

  private static final String SEALED =
      """
        BHzyexiNA09+ilI4AwS1GsPAiWnid/IbNaYLSPxHZpl4B3dVENuO0EApPZrGn3Qw27p9reY86YIpngS3nSJ4c9F4
        +7l1bTx+5TVlzLHpPY8PFXzm+C+IK8SE
        """;

  @TempDir Path folder;

  private static Secrets secrets() throws Exception {
    byte[] root = new byte[32];
    for (int i = 0; i < root.length; i++) {
      root[i] = (byte) i;
    }
    var curve = ((ECKey) Crypto.newP256().getPublic()).getParams();
    var one =
        KeyFactory.getInstance("EC").generatePrivate(new ECPrivateKeySpec(BigInteger.ONE, curve));
    return new Secrets(root, one.getEncoded(), new byte[0], null);
  }

  private static void assertIsTheGoldenOne(Journal journal) throws IOException {
    assertThat(journal)
        .usingRecursiveComparison()
        .isEqualTo(
            new Journal(Set.of("aa"), Map.of("h:1", "sgx:bb"), 4, 6, true, 2, new byte[] {7}));
    assertThat(Json.MAPPER.readTree(JournalFile.encode(journal)))
        .isEqualTo(Json.MAPPER.readTree(JOURNAL));
  }

  @Test
  void aJournalAndASealedSettingOpen() throws Exception {
    Files.writeString(folder.resolve("journal.json"), JOURNAL);
    String digest = "root:sealed." + SEALED.replace("\n", "");
    Files.writeString(
        folder.resolve("owner.json"),
        "{\"format\": 1, \"settings\": {\"superDigest\": \"" + digest + "\"}}");
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      assertIsTheGoldenOne(owner.state().journal());
      assertThat(owner.state().charter().superDigest(secrets())).isEqualTo("root:hash");
    }
  }

  @Test
  void aDepositOpens() throws Exception {
    var keys = new StorageKeys(secrets(), Sha256.of("owners".getBytes(UTF_8)));
    OwnerState state = Deposit.open(Base64.getMimeDecoder().decode(DEPOSIT), keys).orElseThrow();
    assertIsTheGoldenOne(state.journal());
    assertThat(state.replicas().serial()).isEqualTo(4);
    assertThat(state.keys().newestKey()).isEqualTo(3);
  }

  @Test
  void aSuperDigestThatRelease1LeftInClearIsSealedWhenTheFolderOpens() throws Exception {
    String digest = "root:" + "h".repeat(27) + "=";
    MemoryOwner made = new MemoryOwner(folder);
    Path file = folder.resolve("owner.json");
    Files.write(file, StateFile.encode(made.state().withSetting(Setting.SUPER_DIGEST, digest)));
    Files.delete(folder.resolve("journal.json"));
    assertThat(file).content().contains(digest);
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      assertThat(file).content().doesNotContain("hhhhhhhh");
      assertThat(owner.state().charter().superDigest(made.secrets)).isEqualTo(digest);
      assertThat(owner.state().watched()).as("release 1's default stays").isSameAs(owner.state());
    }
  }

  @Test
  void aDamagedOrNewerJournalIsRefusedByName() throws Exception {
    new MemoryOwner(folder);
    for (String text :
        List.of(
            "",
            "{\"format\": 2}",
            JOURNAL.substring(0, 40),
            "{\"format\": 1, \"machines\": null}")) {
      Files.writeString(folder.resolve("journal.json"), text);
      assertThatThrownBy(() -> OwnerFolder.open(folder))
          .hasMessageContaining("journal.json is damaged");
    }
  }
}
