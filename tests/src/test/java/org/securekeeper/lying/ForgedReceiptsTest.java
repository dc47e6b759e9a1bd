package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.securekeeper.client.Receipt;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.owner.internal.witness.Mandate;
import org.securekeeper.protocol.internal.WireWriter;

/** The host makes receipts with a real archive, real witnesses and a real enclave, and lies. */
class ForgedReceiptsTest extends VerifiedHost {
  private static final int ACLS_ALLOW = 2;

  @BeforeEach
  void writeOnce() throws Exception {
    putInForce("/** all: cn(\"alice\") or cn(\"admin\")\n/** read, write: anyone\n");
    write(create(A, OLD));
  }

  private static Archived last(Replica at) {
    return at.archive.get(at.size() - 1);
  }

  /** The proof of the last entry of {@code at}, under what those witnesses sign of its size. */
  private String proof(Replica at, int... signers) throws IOException {
    byte[] era = host.owner.state.era().checkpoint().head();
    Point point = new Point(0, era, Frontier.EMPTY);
    for (Archived one : at.archive.subList(0, at.size() - 1)) {
      point = point.with(one.head());
    }
    StringBuilder text = new StringBuilder("index " + point.size() + "\n");
    for (Frontier left = point.frontier(); left.rest() != null; left = left.rest()) {
      text.append(Base64.getEncoder().encodeToString(left.top())).append('\n');
    }
    return text + "\n" + witnesses.cosign(at.size(), host.owner.mandate(), signers);
  }

  /** What {@code asker} gets, if the host sends this in place of the last entry of {@code at}. */
  private String fetch(Client asker, Replica at, byte[] entry, String proof) throws IOException {
    byte[] body =
        new WireWriter()
            .field(ACLS_ALLOW, entry)
            .bytes(at.archive.get(at.size() - 2).head())
            .bytes(proof.getBytes(UTF_8))
            .toBytes();
    return asker
        .get(Receipt.path(Entry.zxidOf(entry)))
        .gets(new Reply(0, new Raw(body), at.vouch()));
  }

  private Receipt verify(String receipt) throws Exception {
    return Receipt.verify(receipt.getBytes(UTF_8), host.owner.witnessList());
  }

  private void assertRefused(String receipt, String cause) {
    assertThat(receipt).startsWith("c2sp.org/tlog-proof@v1");
    assertThatThrownBy(() -> verify(receipt)).hasMessageContaining(cause);
  }

  @Test
  void theTrueOneSaysWhoWroteWhat() throws Exception {
    Receipt receipt = verify(fetch(client, replica, last(replica).entry(), proof(replica, 0, 1)));
    assertThat(receipt.zxid()).isEqualTo(replica.zxid);
    assertThat(receipt.writer().toString()).isEqualTo("CN=alice");
    assertThat(receipt.operations()).extracting(Receipt.Operation::path).containsExactly(A);
    assertThat(receipt.wrote(OLD.getBytes(UTF_8))).isTrue();
  }

  @Test
  void aWriteThatWasSubmittedAndNeverCommittedHasNone() throws Exception {
    Asked never = client.ask(set(A, NEW, 0));
    Client other = connect();
    byte[] entry = replica.entry(never);
    assertRefused(fetch(other, replica, entry, proof(replica, 0, 1)), "proof");
  }

  @Test
  void aWriteThatHasFailedHasNoneWhetherOrNotTheHostAdmitsIt() throws Exception {
    Asked write = client.ask(set(A, NEW, 7));
    write.gets(witnessed(replica, replica.fail(write, Code.BADVERSION, 0)));
    byte[] entry = last(replica).entry().clone();
    assertRefused(fetch(client, replica, entry, proof(replica, 0, 1)), "failed");
    Arrays.fill(entry, 24, 40, (byte) 0); // its outcome
    assertRefused(fetch(client, replica, entry, proof(replica, 0, 1)), "proof");
  }

  @Test
  void aForkThatOnlyOneWitnessHasGivesNone() throws Exception {
    Replica fork = replica.fork();
    Asked write = client.ask(set(A, NEW, 0));
    fork.succeed(write);
    witnesses.anchor(fork, 2);
    Client other = connect();
    assertRefused(fetch(other, fork, last(fork).entry(), proof(fork, 2)), "Too few");
    assertRefused(fetch(other, fork, last(fork).entry(), proof(fork, 0, 1)), "proof");
    assertRefused(fetch(other, fork, last(fork).entry(), proof(fork, 2, 0, 1)), "");
  }

  @Test
  void theWitnessesSignNoSizeThatTheyLackAndNoLogButTheOwners() throws Exception {
    assertThat(witnesses.cosign(replica.size() + 1, host.owner.mandate(), 0, 1, 2)).isBlank();
    byte[] foreign = new Mandate("the host's", new byte[32]).seal(new byte[32]);
    assertThat(witnesses.cosign(replica.size(), foreign, 0, 1, 2)).isBlank();
  }

  @Test
  void anotherNoteDoesNotFitTheEntry() throws Exception {
    String real = fetch(client, replica, last(replica).entry(), proof(replica, 0, 1));
    String line = real.lines().toList().get(1).substring("extra ".length());
    String extra = new String(Base64.getDecoder().decode(line), ISO_8859_1);
    for (String forged : List.of(extra.replace("alice", "carol"), extra.replace(A, B))) {
      assertThat(forged).isNotEqualTo(extra);
      assertRefused(
          real.replace(line, Base64.getEncoder().encodeToString(forged.getBytes(ISO_8859_1))), "");
    }
  }

  @Test
  void aColluderGetsNoneUnlessItIsTheWriterOrAnAdmin() throws Exception {
    Replica then = replica.fork();
    String proof = proof(replica, 0, 1);
    assertThat(fetch(connectAs("mallory"), then, last(then).entry(), proof))
        .isEqualTo("error NOAUTH");
    assertThat(
            verify(fetch(connectAs("admin"), then, last(then).entry(), proof)).writer().toString())
        .isEqualTo("CN=alice");
  }

  /** Writes have not moved to the new key yet, so the old bundle could decrypt the note. */
  @Test
  void anEnclaveFromBeforeAChangeOfPolicyOpensNoLaterNote() throws Exception {
    Client formerAdmin = connectAs("admin");
    host.owner.state = host.owner.state.withPolicy("/** all: cn(\"alice\")\n");
    entry = host.provisioned(Kind.ENTRY);
    client = connect();
    write(set(A, NEW, 0));
    assertThat(fetch(formerAdmin, replica, last(replica).entry(), proof(replica, 0, 1)))
        .isEqualTo("closed UNKNOWN_KEY");
  }
}
