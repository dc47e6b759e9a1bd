package org.securekeeper.owner.internal.provisioning;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Changes;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;

/** What becomes of bundles and of output as revocations pile up. */
class ManyRevocationsTest extends TwoReplicas {
  private static final Instant NEXT_YEAR = Instant.now().plus(Duration.ofDays(365));

  /** With that many revoked keys, and a payload key for each. */
  private static OwnerState revoking(int count, OwnerState state) {
    List<Clients.Client> revoked =
        IntStream.rangeClosed(1, count)
            .mapToObj(
                i ->
                    new Clients.Client(
                        "c" + i, "%064x".formatted(i), NEXT_YEAR.getEpochSecond(), true))
            .toList();
    return new OwnerState(
        state.charter(),
        state.serverCa(),
        new KeyRing(List.of(1), 1, count + 1),
        new Clients(revoked),
        state.replicas(),
        state.journal(),
        state.witnessing());
  }

  @Test
  void twoThousandRevocationsAndTheLargestPolicyAreSavedSentAndRecovered(@TempDir Path folder)
      throws Exception {
    String policy =
        IntStream.range(0, 10_000)
            .mapToObj(i -> "/apps/" + i + "/** all: anyone")
            .collect(Collectors.joining("\n"));
    MemoryOwner outdated = new MemoryOwner(folder);
    owner = new MemoryOwner(outdated);
    try (OwnerFolder open = OwnerFolder.open(folder)) {
      OwnerState small = open.state().admitting(List.of(first.address()), List.of());
      open.save(revoking(2000, small.withPolicy(policy)));
    }
    try (OwnerFolder open = OwnerFolder.open(folder)) {
      owner.save(open.state());
    }

    assertThat(provision(owner, first)).isTrue();
    assertThat(first.inForce.revokedKeys()).hasSize(2000);
    assertThat(ReplicaStatus.ask(Address.parse(first.address())).keysInBrief())
        .isEqualTo("1-2000:read,2001:write");

    CatchUp catchUp = new CatchUp(outdated.state(), outdated.secrets, CatchUp.Rules.NEWER);
    catchUp.fromDeposits(List.of(first.address()), Instant.now());
    assertThat(catchUp.state().clients()).isEqualTo(owner.state().clients());
    assertThat(Changes.between(outdated.state(), catchUp.state()))
        .contains("revoked: c20", "revoked: and 1,980 more", "policy: added")
        .hasSizeLessThan(30);
  }

  @Test
  void twentyRevocationsAreAllNamedAndLeaveRoomForANewClient() throws Exception {
    OwnerState after = revoking(20, owner.state()).withClient("ann", owner.certify("ann"));
    assertThat(Changes.between(owner.state(), after))
        .hasSize(23)
        .endsWith("revoked: c20", "client: ann");
  }

  @Test
  void aKeyWithSeveralCertificatesIsInABundleOnce() throws Exception {
    X509Certificate ann = owner.certify("ann");
    owner.save(owner.state().withClient("ann", ann).withClient("ann", ann).revoking("ann"));
    provision(owner, first, second);
    assertThat(first.inForce.revokedKeys()).containsExactly(Sha256.hex(Certificates.key(ann)));
  }
}
