package org.securekeeper.owner.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.OwnerFolder;

/**
 * A golden owner.json of format 3, and the keys that follow from it, written from
 * docs/stored-format.md by another implementation. It must open for ever.
 */
class StoredWitnessingTest {
  private static final String GOLDEN =
      """
      {"format": 3, "owners": "b3duZXJz", "insecurePlatform": false, "serverCa": "AQ==",
       "clientCas": ["Ag=="], "measurements": [], "settings": {}, "clients": [], "policy": null,
       "firstKeys": [1], "laterServerCaKey": "", "writeKey": 4, "newestKey": 4, "serial": 0,
       "generation": 1, "replicas": {}, "witnessing": {
        "term": 5, "salt": "dGVybQ==", "floor": 3, "made": 2,
        "members": [{"number": 2, "address": "w.example:2281", "salt": "b3du", "term": 5}],
        "seed": "AAAAAAAAAAMRERERERERERERERERERERAwAAAAAAAAADAAAAAAAAAAMBAAAAAAAAeRTLW72fawLDONqFL+nfvhBmblQ6s1IDqxhqHXvPV6TCFJBsjpAC6Q3Ablwc99dShZVQeiPfcdAr/+7Hbo1tEXkUy1u9n2sCwzjahS/p374QZm5UOrNSA6sYah17z1ek",
        "eras": [{"keySet": 1, "end": "",
         "start": "EREREREREREREREREREREQMAAAAAAAAAAwAAAAAAAAADAQAAAAAAAHkUy1u9n2sCwzjahS/p374QZm5UOrNSA6sYah17z1ekRERERERERERERERERERERA=="}]}}
      """;

  @TempDir Path folder;

  @Test
  void itOpensWholeAndGivesTheSameKeys() throws Exception {
    Path file = Files.writeString(folder.resolve("owner.json"), GOLDEN);
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      OwnerState state = owner.state();
      Witnessing witnessing = state.witnessing();
      assertThat(witnessing.addresses()).containsExactly("w.example:2281");
      assertThat(state.isFloorDue()).isTrue();

      byte[] root =
          HexFormat.of()
              .parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
      StorageKeys keys = new StorageKeys(new Secrets(root, root, root, null), state.deployment());
      assertThat(
              Stream.of(
                      keys.history(state.era().checkpoint().head()),
                      keys.term(witnessing.salt()),
                      keys.witness(witnessing.members().get(0).salt()))
                  .map(HexFormat.of()::formatHex))
          .containsExactly(
              "2b9f246e7076b32438947b60f491445464775b3a262bec395ee716e5e8afdbcf",
              "533145c7f18fafc93ad1c2bc31c6805349dd6775087cc41d70f86fdbf20c056f",
              "197776852424fe629544961195c28415b11d84b33572cc3017e12f6e4cec5f93");

      owner.save(state);
      assertThat(new ObjectMapper().readTree(file.toFile()))
          .isEqualTo(new ObjectMapper().readTree(GOLDEN));
    }
  }
}
