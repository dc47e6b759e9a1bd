package org.securekeeper.lying;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.witness.Ruling.Verdict;
import org.securekeeper.lying.Witnesses.Anchor;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.MacPurpose;

/** The host of a verified deployment passes a write off as witnessed, when no majority has it. */
class AnchorsTest extends VerifiedHost {
  private interface Anchoring {
    List<Anchor> ofTheLastWrite() throws Exception;
  }

  private String acknowledge(Anchoring anchoring) throws Exception {
    Asked write = connect().sync();
    return write.gets(replica.succeed(write).anchoredBy(anchoring.ofTheLastWrite()));
  }

  @Test
  void anyTwoWitnessesAreEnoughAndOneIsNot() throws Exception {
    for (int i = 0; i < 3; i++) {
      int one = i;
      assertThat(acknowledge(() -> witnesses.anchor(replica, one, (one + 1) % 3))).isEqualTo(OK);
      assertThat(acknowledge(() -> witnesses.anchor(replica, one))).isEqualTo(UNWITNESSED);
    }
    assertThat(acknowledge(List::of)).isEqualTo(UNWITNESSED);
  }

  @Test
  void oneWitnessDoesNotCountTwice() throws Exception {
    assertThat(acknowledge(() -> Collections.nCopies(3, witnesses.anchor(replica, 0).get(0))))
        .isEqualTo(UNWITNESSED);
  }

  @Test
  void anchorsFromBeforeTheWriteDoNotCountEvenWithTheirSizeRaised() throws Exception {
    for (int raised : List.of(0, 1)) {
      Asked write = connect().sync();
      List<Anchor> before =
          witnesses.anchor(replica, 0, 1, 2).stream()
              .map(anchor -> new Anchor(anchor.size() + raised, anchor.mac()))
              .toList();
      assertThat(write.gets(replica.succeed(write).anchoredBy(before))).isEqualTo(UNWITNESSED);
    }
  }

  @Test
  void anchorsOfAnotherIncarnationDoNotCount() throws Exception {
    assertThat(acknowledge(() -> witnesses.anchor(replica.fork(), 0, 1, 2))).isEqualTo(UNWITNESSED);
  }

  @Test
  void witnessesOfTheHostsOwnDoNotCount(@TempDir Path folder) throws Exception {
    TestOwner hostItself = host.newOwner();
    try (Witnesses foreign = new Witnesses(hostItself.beginEra(folder))) {
      assertThat(foreign.ask(0, replica).verdict()).isEqualTo(Verdict.FOREIGN);
    }
    assertThat(acknowledge(() -> anchorsUnder(hostItself))).isEqualTo(UNWITNESSED);
    assertThat(acknowledge(() -> anchorsUnder(host.owner))).isEqualTo(OK);
  }

  /** What witnesses with that owner's key would give if they checked nothing. */
  private List<Anchor> anchorsUnder(TestOwner owner) {
    byte[] span =
        ByteBuffer.allocate(40)
            .order(LITTLE_ENDIAN)
            .put(replica.seal().checkpoint().encode(), 0, 16)
            .putLong(24, replica.size())
            .array();
    return IntStream.range(0, 3)
        .mapToObj(i -> Crypto.chain(owner.termKey(), span, MacPurpose.ANCHOR, i))
        .map(mac -> new Anchor(replica.size(), mac))
        .toList();
  }

  @Test
  void aReadShowsNoWriteThatIsNotWitnessedYet() throws Exception {
    write(create(A, OLD));
    write(create(B, OLD));
    Client patient = connect();
    Client hasty = connect();
    replica.succeed(client.ask(set(A, NEW, 0)));
    Asked unchanged = hasty.get(B);
    assertThat(unchanged.gets(replica.look(unchanged))).isEqualTo(OLD);
    Asked changed = hasty.get(A);
    assertThat(changed.gets(replica.look(changed))).isEqualTo(UNWITNESSED);
    assertThat(serve(patient.get(A))).isEqualTo(NEW);
  }

  @Test
  void anAbsenceACountOrAListOfEphemeralsShowsNoDeleteThatIsNotWitnessedYet() throws Exception {
    List<Request> reads =
        List.of(
            reader -> reader.get(A + B),
            reader -> reader.get(A + B + B),
            reader -> reader.read(OpCode.getAllChildrenNumber, "/"),
            reader -> reader.read(OpCode.getEphemerals, "/"));
    write(create(A, ""));
    for (Request request : reads) {
      client = connect();
      write(create(A + B, "", CreateMode.EPHEMERAL));
      Asked before = request.of(client);
      assertThat(before.gets(replica.look(before))).doesNotStartWith("closed");
      replica.succeed(connect().ask(Op.delete(A + B, 0)));
      Asked after = request.of(client);
      assertThat(after.gets(replica.look(after))).isEqualTo(UNWITNESSED);
    }
  }
}
