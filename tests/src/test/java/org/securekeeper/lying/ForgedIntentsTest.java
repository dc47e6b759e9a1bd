package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.lying.LyingHost.flipped;

import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.protocol.FrameType;

/**
 * The host feeds a ledger writes that no client has sent, or not in that way. The refusal halts the
 * ledger, so the honest order of events runs on a fork.
 */
class ForgedIntentsTest extends VerifiedHost {
  private static final String OUT_OF_ORDER = "LEDGER_ORDER";

  @Test
  void anIntentIsNotReplayed() throws Exception {
    write(create(A, OLD));
    Asked write = client.ask(set(A, NEW, -1));
    replica.succeed(write);
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(OUT_OF_ORDER);
  }

  @Test
  void anIntentThatHasFailedIsNotTriedAgain() throws Exception {
    Asked write = client.ask(create(A, NEW));
    replica.fork().succeed(write);
    replica.fail(write, Code.NOAUTH, 0);
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(OUT_OF_ORDER);
  }

  @Test
  void anIntentDoesNotPassOneThatIsWithheldOrComesLater() throws Exception {
    Asked first = client.ask(create(A, NEW));
    Asked second = client.ask(create(B, NEW));
    Replica honest = replica.fork();
    honest.succeed(first);
    honest.succeed(second);
    assertThat(replica.refusal(replica.entry(second))).isEqualTo(OUT_OF_ORDER);
  }

  @Test
  void anIntentIsNotAltered() throws Exception {
    write(create(A, OLD));
    Asked write = client.ask(set(A, NEW, 1));
    byte[] bytes = write.intent().bytes();
    int version = 24 + 4;
    for (int index : List.of(0, 4, 8, 16, version, bytes.length - 17, bytes.length - 1)) {
      Replica fork = replica.fork();
      assertThat(fork.refusal(fork.entry(client.session, Intent.of(flipped(bytes, index)))))
          .isEqualTo("LEDGER_INTENT");
    }
    replica.fail(write, Code.BADVERSION, 0);
  }

  @Test
  void anIntentOfAnotherDeploymentIsRefused(@TempDir Path folder) throws Exception {
    TestOwner other = host.newOwner();
    other.beginEra(folder);
    replica.commit(replica.entry(0, host.owner.floor()));
    assertThat(replica.refusal(replica.entry(0, other.floor()))).isEqualTo("LEDGER_INTENT");
  }

  @Test
  void anIntentIsNotMovedToAnotherSession() throws Exception {
    Client other = connect();
    Asked write = client.ask(create(A, NEW, CreateMode.EPHEMERAL));
    replica.fork().succeed(write);
    assertThat(replica.refusal(replica.entry(other.session, write.intent())))
        .isEqualTo("LEDGER_SESSION");
  }

  @Test
  void aZxidDoesNotComeTwice() throws Exception {
    Asked write = client.ask(create(A, NEW));
    replica.fork().succeed(write);
    replica.zxid--;
    assertThat(replica.refusal(replica.entry(write))).isEqualTo(OUT_OF_ORDER);
  }

  @Test
  void aHaltedLedgerTakesNothingMoreNotEvenTheRightEntry() throws Exception {
    Asked first = client.ask(create(A, NEW));
    replica.refusal(replica.entry(client.ask(create(B, NEW))));
    assertThat(replica.refusal(replica.entry(first))).isEqualTo("MISUSE");
    assertThat(replica.ledger.refusal(FrameType.RESUME, replica.seal().encode()))
        .isEqualTo("MISUSE");
  }

  @Test
  void aFrameOfNoKnownTypeIsNotTakenForAnEntry() throws Exception {
    Asked write = client.ask(create(A, NEW));
    for (int type : List.of(FrameType.RECORDS - 1, FrameType.VOUCH + 1)) {
      assertThat(replica.ledger.refusal(type, replica.entry(write))).isEqualTo("MISUSE");
    }
    assertThat(write.gets(committed(write))).isEqualTo(A);
  }
}
