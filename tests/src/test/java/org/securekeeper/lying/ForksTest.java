package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.lying.LyingHost.flipped;

import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.history.internal.witness.Ruling.Verdict;
import org.securekeeper.lying.Witnesses.Anchor;

/** The host of a verified deployment serves true answers of an earlier time, or of another fork. */
class ForksTest extends VerifiedHost {
  private static final String STALE = "closed LIE_STALE";
  private static final String FORKED = "closed LIE_FORK";

  @Test
  void aReplyFromBeforeTheClientsOwnWriteIsStale() throws Exception {
    write(create(A, OLD));
    Asked first = client.get(A);
    Reply kept = looked(first);
    assertThat(first.gets(kept)).isEqualTo(OLD);
    assertThat(client.get(A).gets(kept)).isEqualTo(OLD);
    write(set(A, NEW, 0));
    assertThat(client.get(A).gets(kept)).isEqualTo(STALE);
  }

  @Test
  void aReplyFromBeforeWhatTheClientHasReadIsStale() throws Exception {
    Client reader = connect();
    Asked first = reader.get(B);
    Reply absent = looked(first);
    write(create(B, OLD));
    write(create(A, NEW));
    assertThat(first.gets(absent)).isEqualTo("error NONODE");
    assertThat(serve(reader.get(A))).isEqualTo(NEW);
    assertThat(reader.get(B).gets(absent)).isEqualTo(STALE);
  }

  @Test
  void aReplyFromBeforeASyncOrAConnectIsStale() throws Exception {
    Client reader = connect();
    write(create(A, OLD));
    Asked first = reader.get(A);
    Reply kept = looked(first);
    write(set(A, NEW, 0));
    assertThat(first.gets(kept)).isEqualTo(OLD);
    Asked sync = reader.sync();
    assertThat(sync.gets(committed(sync))).isEqualTo(OK);
    assertThat(reader.get(A).gets(kept)).isEqualTo(STALE);
    assertThat(connect().get(A).gets(kept)).isEqualTo(STALE);
  }

  @Test
  void aReadDoesNotOvertakeItsConnectionsWrite() throws Exception {
    write(create(A, OLD));
    Asked write = client.ask(set(A, NEW, 0));
    Asked read = client.get(A);
    assertThat(write.gets(committed(write))).isEqualTo(OK);
    assertThat(serve(read)).isEqualTo(NEW);
    client.ask(set(A, OLD, 1));
    assertThat(serve(client.get(A))).isEqualTo("closed LIE_ORDER");
  }

  @Test
  void aVoucherOfAnotherIncarnationIsRefusedThoughItsHistoryIsTheSame() throws Exception {
    write(create(A, OLD));
    Replica twin = replica.fork();
    assertThat(serve(client.get(A))).isEqualTo(OLD);
    Asked read = client.get(A);
    assertThat(read.gets(witnessed(twin, twin.look(read)))).isEqualTo(FORKED);
    Asked itsOwn = admit(twin, dial(twin)).get(A);
    assertThat(itsOwn.gets(witnessed(twin, twin.look(itsOwn)))).isEqualTo(OLD);
  }

  @Test
  void aConnectionWithAForgedOrForeignGreetingNeverOpens() throws Exception {
    Voucher genuine = replica.vouch();
    Voucher later = Voucher.of(flipped(genuine.bytes(), 25));
    Voucher none = new Voucher(null, 0, 0, new byte[0]);
    admit(replica, dial(entry, genuine));
    for (Voucher greeting : List.of(later, none, replica.fork().vouch())) {
      Client dialled = dial(entry, greeting);
      assertThat(dialled.gets(witnessed(replica, replica.open(dialled)))).isEqualTo(FORKED);
    }
  }

  @Test
  void ofTwoForksWithAClientEachOnlyOneAcknowledgesAWrite() throws Exception {
    Replica fork = replica.fork();
    Client other = dial(fork);
    replica.commit(fork.entry(other.session, other.open));
    replica.zxid = fork.zxid--;
    admit(fork, other);

    Asked mine = client.ask(create(A, OLD, CreateMode.EPHEMERAL));
    Asked theirs = other.ask(create(A, NEW, CreateMode.EPHEMERAL));
    Reply won = replica.succeed(mine);
    Reply alsoWon = fork.succeed(theirs);
    List<Anchor> ofTheFork = witnesses.anchor(fork, 2);
    assertThat(ofTheFork.get(2)).isNotEqualTo(Anchor.NONE);
    assertThat(mine.gets(witnessed(replica, won))).isEqualTo(A);
    assertThat(witnesses.ask(0, fork).verdict()).isEqualTo(Verdict.FORK);
    assertThat(theirs.gets(alsoWon.anchoredBy(witnesses.anchor(fork, 0, 1, 2))))
        .isEqualTo(UNWITNESSED);
  }

  @Test
  void aReplicaThatHasLostAnAcknowledgedWriteLetsNobodyConnect() throws Exception {
    write(create(A, OLD));
    write(set(A, NEW, 0));
    Replica rolledBack = replica.forkAt(replica.size() - 1);
    for (Client dialled : List.of(redial(rolledBack, client), dial(rolledBack))) {
      Reply reply = rolledBack.open(dialled);
      assertThat(dialled.gets(reply.anchoredBy(witnesses.anchor(rolledBack, 0, 1, 2))))
          .isEqualTo(UNWITNESSED);
    }
    Replica restarted = replica.fork();
    Asked read = admit(restarted, redial(restarted, client)).get(A);
    assertThat(read.gets(restarted.look(read))).isEqualTo(NEW);
  }

  /** The witnesses would anchor such a prefix of their history. */
  @Test
  void anEarlierOpenDoesNotAnswerALaterConnectRequest() throws Exception {
    Client first = redial(replica, client);
    Reply kept = witnessed(replica, replica.open(first));
    assertThat(first.gets(kept)).isEqualTo(OK);
    assertThat(redial(replica, client).gets(kept)).isEqualTo(UNVOUCHED);
  }
}
