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
import org.securekeeper.owner.internal.witness.WitnessList;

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

  @Test
  void formerWitnessesAndMilestonesOpenWholeAndGiveTheSameList() throws Exception {
    String golden =
        GOLDEN.replace(
            "\"made\": 2,",
            """
            "made": 2, "former": [[{"number": 1, "address": "old.example:1", "salt": "b2xk", "term": 4}]],
            "milestones": [{"keySet": 1, "time": 1800000000, "size": 7, "zxid": 9, "expired": true}],
            """);
    Path file = Files.writeString(folder.resolve("owner.json"), golden);
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      OwnerState state = owner.state();
      assertThat(state.witnessing().horizon(1))
          .contains(new Milestone(1, 1_800_000_000, 7, 9, true));
      byte[] root =
          HexFormat.of()
              .parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
      assertThat(WitnessList.of(state, new Secrets(root, root, root, null)))
          .endsWith(
              """
              log securekeeper/6f0e3a8c0eb46e8834b43b03374ece43a030621d92a7437beb48f871e90f8d90/1+fc0c7036+AaD3BCVOeIg3ptLuPWi9jn3+Nd00RLlqt9SYzURADbUq
              witness witness-1-alone old.example:1+9a5f18f5+BP1f0+xQ4xASCtw+0vO37T6ZkAwM94Tsi3PqQSaetk7a securekeeper://old.example:1
              group set-1 1 witness-1-alone
              witness witness-2-alone w.example:2281+80663079+BLAFb5qYwK6fU5SV+LT3GQHJ5jU5ogpxrNG0lqbdcVLI securekeeper://w.example:2281
              group set-2 1 witness-2-alone
              group any-set any set-1 set-2
              quorum any-set
              """);
      owner.save(state);
      assertThat(new ObjectMapper().readTree(file.toFile()))
          .isEqualTo(new ObjectMapper().readTree(golden));
    }
  }
}
