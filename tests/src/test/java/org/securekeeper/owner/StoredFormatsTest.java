package org.securekeeper.owner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.Role;
import org.securekeeper.host.DataFolder;
import org.securekeeper.host.Fields;
import org.securekeeper.host.Ownership;
import org.securekeeper.host.SealedKeys;
import org.securekeeper.jni.Images;

/**
 * Golden files of format 1, written from docs/stored-format.md by another implementation. Their
 * "keys" are counting bytes and single letters. They must open for ever.
 */
class StoredFormatsTest {
  private static final String DEPLOYMENT =
      "6f0e3a8c0eb46e8834b43b03374ece43a030621d92a7437beb48f871e90f8d90";

  @TempDir Path folder;

  @Test
  void anOwnersFolderOpensAndGivesTheSameStorageKeys() throws Exception {
    Files.writeString(
        folder.resolve("owner.json"),
        """
        {"format": 1, "owners": "b3duZXJz", "insecurePlatform": true, "serverCa": "AQ==",
         "clientCas": ["Ag=="], "measurements": ["ab"], "settings": {"certificateDays": "7"},
         "clients": [{"name": "a", "keyHash": "cd", "expires": 3, "revoked": true}],
         "policy": "/** all: anyone", "firstKeys": [1], "laterServerCaKey": "",  "writeKey": 2, "newestKey": 3, "serial": 4, "generation": 5,
         "replicas": {"h:1": {"names": ["n"], "serial": 4, "manifestHash": "Aw==",
                              "generation": 5, "newestKey": 3, "renewAt": 6}}}
        """);
    Files.writeString(
        folder.resolve("secrets.json"),
        """
        {"format": 1, "salt": "AAECAwQFBgcICQoLDA0ODw==", "content":
        "EcqCdkNB+Ud4EQ+aoV46ILe/apgKqkA9prtwxzXyfg50VpRDi6+CoPCS2hoaT2TiBg+z84LGUCGWpeKNsE2LxqqHiMN/Ny7ykVwqCEiEB/7m9HqTN3k6W/Cw4iOjxvf2XLhRhbgOZLSgSZ7wGZ643E4dOlSYYVMgnoXqwbhZGc7zzH3K9Nyeg7PN"}
        """);
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      State state = owner.state();
      assertThat(HexFormat.of().formatHex(state.deployment())).isEqualTo(DEPLOYMENT);
      assertThat(state.clients).containsExactly(new State.Client("a", "cd", 3, true));
      assertThat(state.replicas.get("h:1").renewAt).isEqualTo(6);
      assertThat(Setting.CERTIFICATE_DAYS.get(state)).isEqualTo("7");

      var point = P256.encode(Crypto.newP256().getPublic());
      Claims claims = new Claims(Role.ENTRY, state.deployment(), new byte[32], point, point);
      state.firstKeys.set(0, 2);
      byte[] secrets =
          new Bundle(
                  state, owner.secrets(() -> "pa\u0308ssword"), claims, new byte[0], Instant.EPOCH)
              .secrets();
      assertThat(
              Stream.of(Fields.NAME_KEY, Fields.ROOT_SIV, Fields.SEQUENCE_KEY, Fields.PAYLOAD_KEY)
                  .map(tag -> Fields.find(secrets, tag).orElseThrow())
                  .map(key -> key.length == 36 ? Arrays.copyOfRange(key, 4, 36) : key)
                  .map(key -> HexFormat.of().formatHex(Images.sha256(key), 0, 8)))
          .containsExactly(
              "0489b9fa46cfad74", "b34f66e56183c448", "3ce5350b81b5423c", "290309eedb6ef696");
    }
  }

  @Test
  void aSealedFileOpens() throws Exception {
    byte[] file =
        HexFormat.of()
            .parseHex(
                "534b5345414c4544000000010000001e80000002000000066f776e6572738000000300000008000000000000000500000005656e74727900000007636f756e746572951c5deb858583d135ded3d091e1abf162649e2df46cf494890f9d47e3cbc4c0");
    SealedKeys keys = SealedKeys.decode(file);
    assertThat(keys.facts().ownership().deployment()).isEqualTo(DEPLOYMENT);
    assertThat(keys.facts().serial()).isEqualTo(5);
    assertThat(keys.counter()).asString(UTF_8).isEqualTo("counter");
    assertThat(keys.encode()).isEqualTo(file);
  }

  @Test
  void aDataFolderHasItsMark() throws Exception {
    DataFolder.claim(folder, new Ownership(DEPLOYMENT, 2));
    assertThat(folder.resolve("securekeeper.format"))
        .hasContent("format=1\ndeployment=" + DEPLOYMENT + "\nkeys=2");
    assertThat(DataFolder.ownership(folder)).contains(new Ownership(DEPLOYMENT, 2));
  }
}
