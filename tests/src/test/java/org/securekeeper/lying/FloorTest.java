package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.witness.Ruling.Verdict;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.protocol.FrameType;

/** The owner has revoked Alice, and the host keeps an enclave with the bundle from before. */
class FloorTest extends VerifiedHost {
  private static final String BELOW = "BELOW_FLOOR";

  /** It has the new bundle. */
  private Host.Box current;

  @BeforeEach
  void revokeAlice() throws Exception {
    write(create(A, OLD));
    host.owner.state = host.owner.state.revoking(alice.chain().get(0));
    current = host.provisioned(Kind.ENTRY);
  }

  private void raiseTheFloor() throws Exception {
    witnessed(replica, replica.commit(replica.entry(0, host.owner.floor())));
  }

  private Client bob() throws Exception {
    SSLContext tls = host.tls(host.certificate("bob"));
    return admit(replica, new Client(greet(current, tls, replica.vouch()), 1, null));
  }

  @Test
  void anOldSealedFileLetsNoRevokedClientConnect() throws Exception {
    Host.Box rolledBack = host.empty(Kind.ENTRY);
    rolledBack.ask(FrameType.LOAD, firstSealed);
    admit(replica, dial(rolledBack, replica.vouch()));
    raiseTheFloor();
    assertThat(serve(bob().get(A))).isEqualTo(OLD);
    Client revoked = dial(rolledBack, replica.vouch());
    assertThat(replica.refusal(replica.entry(revoked.session, revoked.open))).isEqualTo(BELOW);
  }

  @Test
  void aRevokedClientThatIsConnectedWritesNoMore() throws Exception {
    Asked write = client.ask(set(A, NEW, 0));
    replica.fork().succeed(write);
    raiseTheFloor();
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(BELOW);
  }

  /** Writes have not moved to the new key yet, so the old bundle could decrypt the value. */
  @Test
  void aRevokedClientThatIsConnectedReadsNoLaterValue() throws Exception {
    assertThat(serve(client.get(A))).isEqualTo(OLD);
    raiseTheFloor();
    Client bob = bob();
    Asked write = bob.ask(set(A, NEW, 0));
    assertThat(write.gets(committed(write))).isEqualTo(OK);
    assertThat(serve(bob.get(A))).isEqualTo(NEW);
    assertThat(serve(client.get(A))).isEqualTo("closed " + BELOW);
  }

  @Test
  void aForkFromBeforeTheFloorAcknowledgesNothing() throws Exception {
    Replica fork = replica.fork();
    raiseTheFloor();
    Client revoked = dial(fork);
    Reply reply = fork.open(revoked);
    assertThat(witnesses.ask(0, fork).verdict()).isEqualTo(Verdict.BELOW_FLOOR);
    assertThat(revoked.gets(reply.anchoredBy(witnesses.anchor(fork, 0, 1, 2))))
        .isEqualTo(UNWITNESSED);
    assertThat(serve(bob().get(A))).isEqualTo(OLD);
  }

  @Test
  void anEarlierOrderOfTheOwnerDoesNotLowerTheFloor() throws Exception {
    Intent earlier = host.owner.floor();
    raiseTheFloor();
    host.owner.state = host.owner.state.withNewKey();
    raiseTheFloor();
    assertThat(replica.refusal(replica.entry(0, earlier))).isEqualTo(BELOW);
  }
}
