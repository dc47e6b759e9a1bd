package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectResponse;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Entries;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/**
 * The host of a verified deployment lets a client that has lost its session, or its lock, go on.
 */
class ForgedSessionsTest extends VerifiedHost {
  private static final String ENDED = "LEDGER_SESSION";
  private static final String NO_SUCH_EFFECT = "LEDGER_EFFECT";

  private String refusalOfExpiry(long session, Stored... nodes) throws Exception {
    Replica fork = replica.fork();
    List<String> paths = Arrays.stream(nodes).map(Stored::path).toList();
    return fork.refusal(Entries.expiring(fork.next(session), paths));
  }

  @Test
  void aFormerLockHolderDoesNotWrite() throws Exception {
    write(create(A, "", CreateMode.EPHEMERAL));
    Asked write = client.ask(create(B, OLD));
    replica.fork().succeed(write);
    replica.end(client.session);
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(ENDED);
  }

  @Test
  void aWriteOfAFormerConnectionIsRefused() throws Exception {
    Asked write = client.ask(create(B, OLD));
    replica.fork().succeed(write);
    admit(replica, redial(replica, client));
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(ENDED);
  }

  @Test
  void aSessionThatHasEndedIsNotResumed() throws Exception {
    Client again = redial(replica, client);
    replica.fork().open(again);
    replica.end(client.session);
    assertThat(replica.refusal(replica.entry(again.session, again.open))).isEqualTo(ENDED);
  }

  @Test
  void aSessionThatIsRevivedByItsFirstOpenTakesNoWriteAndIsNotResumed() throws Exception {
    Asked write = client.ask(create(B, OLD));
    Client again = redial(replica, client);
    Replica honest = replica.fork();
    honest.succeed(write);
    honest.open(again);
    replica.end(client.session);
    replica.commit(replica.entry(client.session, client.open));
    for (Intent intent : List.of(write.intent(), again.open)) {
      Replica fork = replica.fork();
      assertThat(fork.refusal(fork.entry(client.session, intent))).isEqualTo(ENDED);
    }
  }

  @Test
  void aNewClientIsNotGivenASessionThatExists() throws Exception {
    Client newcomer = dial(replica);
    replica.fork().open(newcomer);
    assertThat(replica.refusal(replica.entry(client.session, newcomer.open))).isEqualTo(ENDED);
  }

  @Test
  void aClientIsNotToldOfAnotherSessionOrPasswordThanTheLedgerHas() throws Exception {
    List<Consumer<ConnectResponse>> changes =
        List.of(
            response -> response.setSessionId(client.session),
            response -> response.setPasswd(client.password));
    for (Consumer<ConnectResponse> change : changes) {
      Client dialled = dial(replica);
      Reply reply = witnessed(replica, replica.open(dialled));
      change.accept((ConnectResponse) reply.body());
      assertThat(dialled.gets(reply)).isEqualTo(UNVOUCHED);
    }
  }

  /**
   * Java's client and kazoo would take the id 0 for their session, and then ask for a new one. The
   * application would never learn that its session has expired, and would write on.
   */
  @Test
  void aClientWhoseSessionHasEndedIsNotToldThatItIsConnected() throws Exception {
    replica.end(client.session);
    for (int timeout : List.of(0, 30_000)) {
      ConnectResponse response = new ConnectResponse(0, timeout, 0, new byte[16], false);
      assertThat(redial(replica, client).gets(new Reply(0, response, replica.vouch())))
          .isEqualTo(timeout == 0 ? "expired" : UNVOUCHED);
    }
  }

  /** Java's client does not resume a session that it got from a read-only server either. */
  @Test
  void aClientIsNotToldThatItsServerIsReadOnly() throws Exception {
    Client dialled = dial(replica);
    Reply reply = witnessed(replica, replica.open(dialled));
    ((ConnectResponse) reply.body()).setReadOnly(true);
    assertThat(dialled.gets(reply)).isEqualTo(UNVOUCHED);
  }

  @Test
  void anOpenThatWasWithheldIsVoidOnceItsClientHasConnectedAgain() throws Exception {
    Client withheld = redial(replica, client);
    replica.fork().open(withheld);
    admit(replica, redial(replica, client));
    assertThat(replica.refusal(replica.entry(withheld.session, withheld.open)))
        .isEqualTo("LEDGER_ORDER");
  }

  @Test
  void noRequestLeavesTheEnclaveWhileItsOpenIsWithheld() throws Exception {
    Client dialled = dial(replica);
    Connection connection = dialled.connection;
    connection.send(
        FrameType.TLS, connection.prepare(OpCode.create, create(A, NEW).toRequestRecord()));
    assertThat(connection.hostGot()).isEmpty();
    admit(replica, dialled);
    connection.send(FrameType.TLS, new byte[0]);
    byte[] released = connection.hostGot();
    Asked write = Asked.of(dialled, Arrays.copyOfRange(released, 4, released.length));
    assertThat(write.gets(committed(write))).isEqualTo(A);
  }

  @Test
  void aSessionEndsWithAllItsEphemeralsAndNoOtherNode() throws Exception {
    long holder = client.session;
    Stored lock = write(create(A, "", CreateMode.EPHEMERAL));
    Stored lasting = write(create(B, ""));
    client = connect();
    Stored others = write(create(B + A, "", CreateMode.EPHEMERAL));
    assertThat(refusalOfExpiry(holder)).isEqualTo(NO_SUCH_EFFECT);
    assertThat(refusalOfExpiry(holder, lock, others)).isEqualTo(NO_SUCH_EFFECT);
    write(Op.delete(B + A, 0));
    assertThat(refusalOfExpiry(holder, lock, lasting)).isEqualTo(NO_SUCH_EFFECT);
    assertThat(refusalOfExpiry(0, lock)).isEqualTo(NO_SUCH_EFFECT);
    replica.end(holder);
    assertThat(serve(client.get(A))).isEqualTo("error NONODE");
  }

  @Test
  void onlyAnEmptyContainerExpiresWithoutASession() throws Exception {
    Stored container = write(create(A, "", CreateMode.CONTAINER));
    Stored child = write(create(A + B, ""));
    assertThat(refusalOfExpiry(0, container)).isEqualTo(NO_SUCH_EFFECT);
    assertThat(refusalOfExpiry(0, child)).isEqualTo(NO_SUCH_EFFECT);
    write(Op.delete(A + B, 0));
    replica.expire(replica.next(0), List.of(container.path()));
    Asked sync = client.sync();
    assertThat(sync.gets(committed(sync))).isEqualTo(OK);
    assertThat(serve(client.get(A))).isEqualTo("error NONODE");
  }
}
