package org.securekeeper.owner.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.protocol.internal.Sha256;

/** What client CAs and CRLs mean for rotations, for two copies of a folder, and for its heir. */
class ClientPkiTest {
  private final Instant now = Instant.now();

  @TempDir Path folder;
  private MemoryOwner owner;

  @BeforeEach
  void create() throws Exception {
    owner = new MemoryOwner(folder.resolve("owner"));
  }

  private static OwnerState listing(OwnerState state, long issued, Long... marks) throws Exception {
    var listing =
        new Listing("CN=a", new byte[1], new byte[0], issued, 0, Listing.pack(List.of(marks)));
    return state.withPki(
        state.charter().pki().with(new CrlSource("/a.crl", List.of(), List.of(listing))));
  }

  private static Authority newCa() throws Exception {
    return Authority.create(Authority.Kind.CLIENT, Crypto.random(4));
  }

  private OwnerState issuingFrom(OwnerState state, Authority ca) throws Exception {
    return new Issuers(new Anchors(state).adding(List.of(ca.certificate())), owner.secrets)
        .preferring(ca.key());
  }

  @Test
  void aNewEntryRotatesADroppedOneOnlyProvisionsAndAReissuedListDoesNeither() throws Exception {
    OwnerState first = listing(owner.state(), 1, 5L);
    assertThat(first.keys().newestKey()).isEqualTo(2);
    OwnerState same = listing(first, 2, 5L);
    assertThat(same.replicas()).isEqualTo(first.replicas());
    assertThat(same.keys()).isEqualTo(first.keys());
    OwnerState shorter = listing(same, 3);
    assertThat(shorter.keys()).isEqualTo(first.keys());
    assertThat(shorter.replicas().generation()).isGreaterThan(first.replicas().generation());
  }

  @Test
  void theNewestKeyIssuesForAsLongAsItsCaIsTrusted() throws Exception {
    Authority next = newCa();
    var first = new Anchors(owner.state()).all();
    OwnerState both = issuingFrom(owner.state(), next);
    assertThat(both.keys()).isEqualTo(owner.state().keys());
    assertThat(new Issuers(both, owner.secrets).present(now).certificate())
        .isEqualTo(next.certificate());
    OwnerState back = new Anchors(both).removing(List.of(next.certificate()), now);
    assertThat(back.keys().isRotating()).isTrue();
    assertThat(new Issuers(back, owner.secrets).present(now).certificate()).isEqualTo(first.get(0));

    OwnerState foreign =
        new Anchors(new Anchors(back).adding(List.of(newCa().certificate()))).removing(first, now);
    assertThatThrownBy(() -> new Issuers(foreign, owner.secrets).present(now))
        .hasMessageContaining("is removed, revoked or not valid");
  }

  @Test
  void twoCopiesThatEachAddACaHaveDivergedAndAMergeKeepsBothKeys() throws Exception {
    Authority ourCa = newCa();
    OwnerState ours = issuingFrom(owner.state(), ourCa).sending(now);
    OwnerState theirs = issuingFrom(owner.state(), newCa()).sending(now);
    assertThat(ours.lacksDecisionsOf(theirs) && theirs.lacksDecisionsOf(ours)).isTrue();
    OwnerState merged = Merge.with(ours, theirs, true, now);
    assertThat(new Anchors(merged).all()).isEqualTo(new Anchors(theirs).all());
    assertThat(new Issuers(merged, owner.secrets).hasKeyOf(ourCa.certificate())).isTrue();
  }

  @Test
  void anOutdatedCopyLearnsOfTheChainAndTheCrls() throws Exception {
    OwnerState old = owner.state();
    OwnerState newer =
        listing(old.withServerCa(old.serverCa().withChain(List.of(new byte[1]))), 1, 5L)
            .sending(now);
    OwnerState merged = Merge.with(old, newer, true, now);
    assertThat(merged.charter().pki().revoked()).containsExactly(5L);
    assertThat(Changes.between(old, merged))
        .contains("server CA's chain: new", "CRL added: /a.crl");
  }

  @Test
  void anHeirKeepsTheCrlsAndTrustsNoCaWhoseKeyLeaked() throws Exception {
    Authority sound = newCa();
    Authority leaked = newCa();
    OwnerState old =
        listing(
            new Anchors(issuingFrom(owner.state(), leaked)).adding(List.of(sound.certificate())),
            1,
            5L);
    Inheritance inheritance = new Inheritance(old, owner.secrets);
    assertThat(Certificates.decode(inheritance.soundCas())).containsExactly(sound.certificate());

    OwnerState heir = inheritance.passTo(new MemoryOwner(folder.resolve("heir")).state(), true);
    assertThat(heir.charter().pki().revoked()).containsExactly(5L);
    assertThat(heir.charter().pki().issuerKeys()).isEmpty();
    assertThat(inheritance.trustsLeakedCa(heir)).isFalse();
    assertThat(inheritance.trustsLeakedCa(new Anchors(heir).adding(List.of(leaked.certificate()))))
        .isTrue();
  }

  @Test
  void noMergeGoesBackToAnOlderListOrDropsOne() throws Exception {
    OwnerState ours = listing(owner.state(), 1, 4L).sending(now);
    OwnerState theirs = listing(owner.state(), 2, 5L).sending(now);
    for (boolean theirRules : List.of(false, true)) {
      assertThat(Merge.with(ours, theirs, theirRules, now).charter().pki().revoked())
          .containsExactly(5L);
      assertThat(Merge.with(ours, owner.state(), theirRules, now).charter().pki().revoked())
          .containsExactly(4L);
    }
  }

  @Test
  void aListThatIsAtTheLimitKeepsOutNoOther() throws Exception {
    OwnerState full =
        listing(owner.state(), 1, LongStream.range(0, 100_000).boxed().toArray(Long[]::new));
    var news = new Listing("CN=b", new byte[2], new byte[0], 1, 0, Listing.pack(List.of(-1L)));
    assertThat(
            full.charter().pki().with(new CrlSource("/b.crl", List.of(), List.of(news))).revoked())
        .contains(-1L);
  }

  @Test
  void anHeirRevokesEveryKeyOfACaThatLeakedEvenOneThatWasRemoved() throws Exception {
    Authority removed = newCa();
    OwnerState old =
        new Anchors(issuingFrom(owner.state(), removed)).adding(List.of(newCa().certificate()));
    old = new Anchors(old).removing(List.of(removed.certificate()), now);
    OwnerState heir =
        new Inheritance(old, owner.secrets)
            .passTo(new MemoryOwner(folder.resolve("heir")).state(), true);
    assertThat(heir.charter().pki().revokesCas()).isTrue();
    assertThat(heir.clients().revokedKeys())
        .contains(
            Sha256.of(Certificates.key(removed.certificate())),
            Sha256.of(Certificates.key(Pem.certificate(old.serverCa().certificate()))));
    KeyPair rsa = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    assertThat(Crypto.publicHalf(rsa.getPrivate())).isEqualTo(rsa.getPublic().getEncoded());
  }
}
