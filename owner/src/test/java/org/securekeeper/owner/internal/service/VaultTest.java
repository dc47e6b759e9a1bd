package org.securekeeper.owner.internal.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.SharedOwner;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.meeting.Release;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.failure.UnreachableException;

/** A key service without replicas, and members who call it over TLS. */
class VaultTest implements Provisioner.Report {
  @TempDir Path home;
  private SharedOwner owner;
  private SharedOwner copy;
  private Keyholder keys;
  private Vault vault;
  private ServicePort port;
  private KeyService service;
  private boolean isCrlFresh = true;

  @Override
  public void delivered(String replica, Delivery.Receipt receipt) {}

  @Override
  public void failed(String replica, String why) {}

  @BeforeEach
  void start() throws Exception {
    owner = SharedOwner.twoOfThree(home);
    keys = SharedOwner.keyholder(home.resolve("keys"), Keyholder.Role.SERVICE, "keys");
    owner.pass(councilOf(owner.members()));
    copy = owner.cloneTo(home.resolve("copy"));
    vault = new Vault(copy.governance(), keys.card());
    port = new ServicePort(new Address("127.0.0.1", 0), keys, vault);
    service = new KeyService(vault, this, Overrides.NONE, (store, secrets) -> isCrlFresh);
  }

  @AfterEach
  void stop() {
    port.close();
  }

  private Council councilOf(List<Keyholder> members) {
    return SharedOwner.councilOf(2, members)
        .withServices(List.of(new Council.Service(keys.card(), "keys.example:1")));
  }

  private ServiceLink link(String member) throws Exception {
    return new ServiceLink(
        new Address("127.0.0.1", port.port()), owner.member(member), owner.governance());
  }

  private Release releaseOf(String member) throws Exception {
    return new Release(
        owner.governance().custody().shareOf(owner.member(member)), owner.governance().seen());
  }

  private ServiceStatus unseal(String member) throws Exception {
    return link(member).unseal(releaseOf(member));
  }

  @Test
  void itTakesTwoMembersToUnsealItAndOneToSealIt() throws Exception {
    unseal("alice");
    assertThat(unseal("alice"))
        .extracting(ServiceStatus::sealed, ServiceStatus::given)
        .containsExactly(true, List.of("alice"));
    assertThat(unseal("carol").isReady()).isTrue();
    ServiceLink bobs = link("bob");
    List<byte[]> root = new ArrayList<>();
    vault.ifUnsealed(
        held -> {
          root.add(held.secrets().root());
          assertThat(bobs.seal().sealed()).isTrue();
          assertThatThrownBy(held::requireNotSealed).hasMessageContaining("sealed meanwhile");
          assertThat(root.get(0)).as("while it is in use").isNotEqualTo(new byte[32]);
        });
    assertThat(root.get(0)).containsOnly(0);
    assertThat(unseal("bob").given()).containsExactly("bob");
  }

  @Test
  void aFalseServiceIsNamedAndGetsNoShare() throws Exception {
    Keyholder impostor =
        SharedOwner.keyholder(home.resolve("impostor"), Keyholder.Role.SERVICE, "keys");
    for (Keyholder shown : List.of(impostor, owner.member("carol"))) {
      try (ServicePort trap = new ServicePort(new Address("127.0.0.1", 0), shown, vault)) {
        var link =
            new ServiceLink(
                new Address("127.0.0.1", trap.port()), owner.member("alice"), owner.governance());
        assertThatThrownBy(() -> link.unseal(releaseOf("alice")))
            .hasMessageContainingAll("is a false key service", shown.card().fingerprint());
      }
    }
    assertThat(vault.status().given()).isEmpty();
    assertThatThrownBy(() -> new Vault(copy.governance(), impostor.card()))
        .hasMessageContaining("has no key service keys with this key");
  }

  @Test
  void aStrangerGetsNoAnswerAndIdleConnectionsKeepNoMemberOut() throws Exception {
    Keyholder stranger =
        SharedOwner.keyholder(home.resolve("stranger"), Keyholder.Role.MEMBER, "alice");
    unseal("alice");
    assertThatThrownBy(
            new ServiceLink(new Address("127.0.0.1", port.port()), stranger, owner.governance())
                ::seal)
        .isInstanceOf(UnreachableException.class);
    List<Socket> idle = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      idle.add(new Socket(InetAddress.getLoopbackAddress(), port.port()));
    }
    assertThat(link("bob").status().given()).containsExactly("alice");
    assertThat(idle.get(0).getInputStream().read()).isEqualTo(-1);
    for (Socket one : idle) {
      one.close();
    }
  }

  @Test
  void aWrongShareAndAnothersShareAreRefusedByName() throws Exception {
    Release wrong = releaseOf("bob");
    wrong.share().value()[0] ^= 1;
    assertThatThrownBy(() -> link("bob").unseal(wrong))
        .hasMessageContaining("The share of bob is wrong");
    assertThatThrownBy(() -> link("bob").unseal(releaseOf("carol")))
        .hasMessageContaining("bob can give only their own share");
    assertThat(vault.status().given()).isEmpty();
    assertThat(vault.refusedShares()).isEqualTo(2);
  }

  @Test
  void itRefusesACharterThatIsOlderThanAnUnsealingMemberHasSeen() throws Exception {
    owner.pass(state -> state.withdrawing(List.of(MemoryOwner.APPROVED)));
    assertThatThrownBy(() -> unseal("alice"))
        .hasMessageContainingAll("alice has seen charter 3", "ends at charter 2");
    assertThat(link("alice").status().problem()).contains("alice has seen charter 3");
    copy.pull(owner, ".*");
    unseal("alice");
    unseal("bob");

    Path last = copy.folder().resolve("charter/00000003.json");
    Files.delete(last);
    service.round();
    assertThat(vault.status().problem()).contains("has seen charter 3", "rolled back");
    copy.pull(owner, ".*");
    service.round();
    assertThat(vault.status().isReady()).isTrue();
  }

  @Test
  void itAppliesWhatHasPassedOnceUnsealedAndNeverChoosesBetweenTwo() throws Exception {
    copy.propose("alice", state -> state.withSetting(Setting.ARCHIVE_DAYS, "1"));
    String passed =
        copy.propose("alice bob", state -> state.withSetting(Setting.ARCHIVE_DAYS, "2"));
    service.round();
    assertThat(vault.status().charter()).isEqualTo(2);
    unseal("alice");
    unseal("bob");
    String rival = copy.propose("bob carol", state -> state.withSetting(Setting.ARCHIVE_DAYS, "3"));
    service.round();
    assertThat(vault.status().charter()).isEqualTo(2);

    copy.meet(
        "bob", meeting -> meeting.withdraw(new Docket(meeting.store().chain()).motion(rival)));
    service.round();
    assertThat(copy.governance().chain().hash()).startsWith(passed);
  }

  @Test
  void aMemberWhoLeavesTakesTheirShareAlongAndADismissedServiceSealsItself() throws Exception {
    ServiceLink carols = link("carol");
    unseal("carol");
    owner.pass(councilOf(owner.members().subList(0, 2)));
    copy.pull(owner, ".*");
    assertThat(unseal("alice").given()).containsExactly("alice");
    assertThatThrownBy(carols::status).isInstanceOf(UnreachableException.class);
    assertThat(unseal("bob").sealed()).isFalse();

    owner.pass(SharedOwner.councilOf(2, owner.members().subList(0, 2)));
    copy.pull(owner, ".*");
    service.round();
    assertThat(vault.status().sealed()).isTrue();
    assertThat(vault.status().problem()).contains("has no key service keys");
  }

  @Test
  void aChoreThatIsLeftUndoneShowsUntilItIsDone() throws Exception {
    unseal("alice");
    unseal("bob");
    service.round();
    isCrlFresh = false;
    service.chores();
    assertThat(link("carol").status().unfinished()).contains("A CRL is out of date");
    isCrlFresh = true;
    service.chores();
    assertThat(link("carol").status().unfinished()).isEmpty();
  }

  @Test
  void itCertifiesNoClientThatTheCharterLacks() throws Exception {
    unseal("alice");
    unseal("bob");
    Grant grant =
        new Grant(
            "x",
            Identity.of("x"),
            Crypto.newP256().getPublic().getEncoded(),
            Instant.now().plusSeconds(600));
    copy.meet(
        "alice", meeting -> meeting.propose(grant.addedTo(meeting.store().chain().clauses())));
    assertThatThrownBy(() -> link("alice").certify(grant))
        .hasMessageContaining("has no such client");
  }
}
