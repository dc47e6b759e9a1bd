package org.securekeeper.owner.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.Role;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.provisioning.Bundle;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Sha256;

/**
 * Golden files of format 1, written from docs/stored-format.md by another implementation. Their
 * "keys" are counting bytes and single letters. They must open for ever.
 */
class StoredFolderTest {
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
      OwnerState state = owner.state();
      assertThat(HexFormat.of().formatHex(state.deployment())).isEqualTo(DEPLOYMENT);
      assertThat(state.clients().all()).containsExactly(new Clients.Client("a", "cd", 3, true));
      assertThat(state.replicas().get("h:1").renewAt()).isEqualTo(6);
      assertThat(state.charter().get(Setting.CERTIFICATE_DAYS)).isEqualTo("7");

      var point = P256.encode(Crypto.newP256().getPublic());
      Claims claims = new Claims(Role.ENTRY, state.deployment(), new byte[32], point, point);
      JsonNode golden = Json.MAPPER.readTree(folder.resolve("owner.json").toFile());
      owner.save(state);
      assertThat(Json.MAPPER.readTree(folder.resolve("owner.json").toFile()))
          .as("saved again")
          .isEqualTo(golden);

      KeyRing withoutTheFirst = new KeyRing(List.of(2), 2, 3);
      state =
          new OwnerState(
              state.charter(),
              state.serverCa(),
              withoutTheFirst,
              state.clients(),
              state.replicas());
      byte[] secrets =
          new Bundle(
                  state, owner.secrets(() -> "pa\u0308ssword"), claims, new byte[0], Instant.EPOCH)
              .secrets();
      assertThat(
              Stream.of(
                      BundleField.NAME_KEY,
                      BundleField.ROOT_SIV,
                      BundleField.SEQUENCE_KEY,
                      BundleField.PAYLOAD_KEY)
                  .map(tag -> Fields.first(secrets, tag))
                  .map(key -> key.length == 36 ? Arrays.copyOfRange(key, 4, 36) : key)
                  .map(key -> HexFormat.of().formatHex(Sha256.of(key), 0, 8)))
          .containsExactly(
              "0489b9fa46cfad74", "b34f66e56183c448", "3ce5350b81b5423c", "290309eedb6ef696");
    }
  }
}
