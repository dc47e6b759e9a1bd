package org.securekeeper.owner.internal.meeting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.interfaces.ECKey;
import java.security.spec.ECPrivateKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.UnaryOperator;
import javax.crypto.Cipher;
import org.bouncycastle.crypto.generators.SCrypt;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.members.Seen;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;

/**
 * A golden shared folder and two members' folders, written from docs/stored-format.md by another
 * implementation. The root secret is counting bytes, and the keys are the numbers 1 to 7. They must
 * open for ever.
 */
class StoredSharedFolderTest {
  private static final Path GOLDEN = Path.of("src/test/resources/shared-folder");

  @TempDir static Path homes;

  @BeforeAll
  static void addKeys() throws Exception {
    writeHome("a", 2, "null", UnaryOperator.identity());
    byte[] key = SCrypt.generate("golden".getBytes(UTF_8), new byte[16], 1 << 17, 8, 1, 32);
    writeHome("c", 4, quoted(new byte[16]), clear -> encrypted(key, clear));
  }

  private static byte[] encrypted(byte[] key, byte[] clear) {
    return assertDoesNotThrow(
        () -> Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, "SecureKeeper v1 member", clear));
  }

  private static void writeHome(String name, int number, String salt, UnaryOperator<byte[]> protect)
      throws Exception {
    Path home =
        new SharedOwner(GOLDEN.resolve(name), List.of()).cloneTo(homes.resolve(name)).folder();
    var spec =
        new ECPrivateKeySpec(
            BigInteger.valueOf(number), ((ECKey) Crypto.newP256().getPublic()).getParams());
    byte[] mailbox = new byte[32];
    Arrays.fill(mailbox, (byte) number);
    String keys =
        "{\"signingKey\": %s, \"mailboxKey\": %s}"
            .formatted(
                quoted(KeyFactory.getInstance("EC").generatePrivate(spec).getEncoded()),
                quoted(mailbox));
    Files.writeString(
        home.resolve("key.json"),
        "{\"format\": 1, \"salt\": %s, \"content\": %s}"
            .formatted(salt, quoted(protect.apply(keys.getBytes(UTF_8)))));
  }

  private static String quoted(byte[] bytes) {
    return '"' + Base64.getEncoder().encodeToString(bytes) + '"';
  }

  private static Keyholder member(String name) throws Exception {
    return Keyholder.open(homes.resolve(name), Keyholder.Role.MEMBER, same -> "golden");
  }

  @Test
  void itOpensWhole() throws Exception {
    try (OwnerFolder owner = OwnerFolder.openReadOnly(GOLDEN.resolve("owner"))) {
      JointStore store = owner.joint().orElseThrow();
      Secrets secrets = new Meeting(store, List.of(member("a"), member("c")), "", "").secrets();
      OwnerState state = owner.state();
      Fields keys = new KeyFields(state, secrets).withOnlyKey(2, 70);
      assertThat(Fields.first(keys.toBytes(), BundleField.PAYLOAD_KEY))
          .asHexString()
          .isEqualToIgnoringCase(
              "00000046" + "900fc2edceb586e6da5efe27ca15e032fd4129ea7b040d7d21b43c9a5d3bea19");

      assertThat(store.chain().council()).hasToString("2 of a, b, c");
      assertThat(store.chain().council().serviceAddresses()).containsExactly("k:1");
      assertThat(store.chain().entries().get(1).votes().times()).containsOnlyKeys("a", "c");
      assertThat(store.chain().entries().get(1).votes().flaws())
          .singleElement()
          .asString()
          .startsWith("b withdrew");
      assertThat(store.governance().decisions().abandoned()).containsExactly("dd".repeat(32));
      assertThat(Grant.allIn(store.chain().clauses()).get(0).identity().nameTexts())
          .containsExactly("DNS:x");

      Charter charter = state.charter();
      assertThat(charter.insecurePlatform()).isFalse();
      assertThat(charter.measurements()).containsExactly("aa".repeat(32));
      assertThat(charter.settings()).isEqualTo(Map.of("certificateDays", "7"));
      assertThat(charter.policy()).isEqualTo("/é read: anyone\n");
      assertThat(charter.clientCas()).containsExactly(new byte[] {2});
      assertThat(charter.pki())
          .usingRecursiveComparison()
          .isEqualTo(
              new ClientPki(
                  List.of(new byte[] {3}),
                  List.of(new CrlSource("/a.crl", List.of(new byte[] {4}), List.of())),
                  true));
      assertThat(state.serverCa())
          .usingRecursiveComparison()
          .isEqualTo(new ServerCa(new byte[] {1}, new byte[0], List.of(new byte[] {5})));
      assertThat(state.clients().all())
          .extracting(one -> one.name() + " " + one.revoked())
          .containsExactly("old true", "app false");
      assertThat(state.keys()).isEqualTo(new KeyRing(List.of(1, 70), 70, 70));
      assertThat(state.replicas().serial()).isEqualTo(9);
      assertThat(state.replicas().get("h:1").names()).containsExactly("alias");
      assertThat(state.replicas().get("h:1").newestKey()).isEqualTo(3);
      assertThat(state.journal().machines()).isEqualTo(Map.of("h:1", "sgx:cc", "h:2", "sgx:ee"));
      assertThat(Seen.by(member("a"), store.chain().deployment()))
          .contains(store.governance().seen());
    }
  }

  @Test
  void soDoesARequestWithAReleasedShare() throws Exception {
    Governance governance = Governance.read(GOLDEN.resolve("owner"));
    ShareRequest request = ShareRequest.allOpen(governance, Instant.EPOCH).get(0);
    assertThat(request.commandFor(member("a"))).isEqualTo("export");
    List<Custody.Share> shares = request.collect(governance, member("a"), new ArrayList<>());
    shares.add(governance.custody().shareOf(member("a")));
    assertThat(governance.custody().open(shares).root()).startsWith(0, 1, 2).endsWith(31);
  }

  @Test
  void theOrderToRaiseTheFloorHasTheNewCharters() {
    byte[] head =
        Intent.floorHead(5, 3, HexFormat.of().parseHex("aa".repeat(32) + "bb".repeat(32)));
    assertThat(head)
        .asHexString()
        .isEqualToIgnoringCase(
            "0400000005000000"
                + "00".repeat(8)
                + "0300000000000000"
                + "aa".repeat(32)
                + "bb".repeat(32));
    SortedMap<Long, byte[]> charters = Intent.of(Arrays.copyOf(head, head.length + 16)).charters();
    assertThat(charters).containsOnlyKeys(2L, 3L);
    assertThat(charters.get(3L)).containsOnly(0xbb);
  }
}
