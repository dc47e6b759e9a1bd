package org.securekeeper.owner.internal.state;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.ECPrivateKey;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Listing;

/**
 * A golden owner.json of format 2, written from docs/stored-format.md by another implementation.
 * Its "key" is the number 7. It must open for ever.
 */
class StoredPkiTest {
  private static final String GOLDEN =
      """
      {"format": 2, "owners": "b3duZXJz", "insecurePlatform": false, "serverCa": "AQ==",
       "clientCas": ["Ag=="], "measurements": [], "settings": {}, "clients": [], "policy": null,
       "firstKeys": [1], "laterServerCaKey": "", "writeKey": 1, "newestKey": 1, "serial": 0,
       "generation": 1, "replicas": {}, "serverChain": ["Aw==", "BA=="],
       "clientPki": {"revokesCas": true, "issuerKeys": [
        "ICEiIyQlJicoKSorLC0uLzAxMjM0NTY3ODk6Ozw9Pj9XDDm7uJaITJPsFBaVoGSjYH9WamJAem1GPcoPpVTCAezCd8zOLW82mAo3BSz8Frv3x+CRTJzE9hUWxo2zktWBmMiX9x3Pj8EldB8JRzMMNs1Ivw=="],
        "crls": [{"location": "/a.crl", "issuers": ["BQ=="], "listings": [
         {"issuer": "CN=a", "issuerKey": "a2V5", "scope": "MAA=", "issued": 6, "due": 7,
          "marks": "tYDMhwMqOm8Dsu7YyPoZSyxw4St6Bkb5"}]}]}}
      """;

  @TempDir Path folder;

  private JsonNode stored() throws Exception {
    return new ObjectMapper().readTree(folder.resolve("owner.json").toFile());
  }

  @Test
  void itOpensWholeAndIsFormat1AgainOnceThatWillDo() throws Exception {
    Files.writeString(folder.resolve("owner.json"), GOLDEN);
    JsonNode golden = stored();
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      OwnerState state = owner.state();
      byte[] root =
          HexFormat.of()
              .parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
      var keys = new Issuers(state, new Secrets(root, root, root, null)).keys();
      assertThat(keys)
          .singleElement()
          .extracting(key -> ((ECPrivateKey) key).getS().intValue())
          .isEqualTo(7);
      List<Long> marks =
          Stream.of(0, 128, -129)
              .map(serial -> Listing.mark("key".getBytes(US_ASCII), BigInteger.valueOf(serial)))
              .toList();
      assertThat(state.charter().pki().revoked()).containsExactlyInAnyOrderElementsOf(marks);
      assertThat(state.charter().pki().listings().get(0).marks()).isEqualTo(Listing.pack(marks));

      owner.save(state);
      assertThat(stored()).isEqualTo(golden);
      owner.save(state.withPki(ClientPki.NONE).withServerCa(state.serverCa().withChain(List.of())));
      assertThat(stored().path("format").asInt()).isEqualTo(1);
      assertThat(stored().has("clientPki") || stored().has("serverChain")).isFalse();
    }
  }
}
