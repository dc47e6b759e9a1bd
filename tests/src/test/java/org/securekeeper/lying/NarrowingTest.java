package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** The host has an enclave forget most of its bundle, at moments of its own choosing. */
class NarrowingTest extends LyingHost {
  private void narrow() throws Exception {
    entry.ask(FrameType.NARROW, new byte[0]);
  }

  private String narrowingFails() throws Exception {
    return entry.refusal(FrameType.NARROW, new byte[0]);
  }

  private byte[] load(String policy) throws Exception {
    host.owner.state = host.owner.state.withPolicy(policy);
    byte[] sealed = host.nextSealed(Kind.ENTRY);
    entry.ask(FrameType.LOAD, sealed);
    return sealed;
  }

  @Test
  void theClientKeepsItsRightsAndGainsNone() throws Exception {
    Stored own = client.create(A, SECRET);
    Stored other = client.create(B, SECRET);
    byte[] sealed =
        load("%s all: cn(\"alice\")\n%s all: cn(\"bob\")\n/x/y all: cn(\"bob\")\n".formatted(A, B));
    for (int round = 0; round < 2; round++) {
      assertThat(client.list("/", own.name(), other.name())).doesNotContain(B.substring(1));
      narrow();
      narrow();
      assertThat(client.read(A, own.data())).isEqualTo(SECRET);
      assertThat(client.list("/", own.name(), other.name())).isEqualTo("[" + A.substring(1) + "]");
      entry.ask(FrameType.LOAD, sealed);
      assertThat(client.read(A, own.data())).isEqualTo(SECRET);
    }
  }

  @Test
  void nobodyIsLetInUntilTheBundleIsWholeAgain() throws Exception {
    Connection begun = entry.open(1, alice).step();
    narrow();
    assertThat(begun.step().failure).isEqualTo("MISUSE");
    assertThat(entry.open(1, alice).step().step().failure).isEqualTo("MISUSE");
    entry.ask(FrameType.LOAD, firstSealed);
    assertThat(entry.connect(1, alice).failure).isNull();
  }

  @Test
  void anEnclaveWithTwoClientsKeepsItsWholeBundle() throws Exception {
    entry.connect(1, host.certificate("bob"));
    assertThat(narrowingFails()).isEqualTo("MISUSE");
  }

  @Test
  void aClientThatIsHalfwayInKeepsTheBundleWhole() throws Exception {
    entry.send(FrameType.CLOSE, 0, new byte[0]);
    Connection halfDone = entry.open(0, alice).withTls12().step();
    byte[] flight = halfDone.records(new byte[0]);
    halfDone.send(FrameType.TLS, Arrays.copyOf(flight, flight.length - 1));
    assertThat(halfDone.failure).isNull();
    assertThat(narrowingFails()).isEqualTo("MISUSE");
  }

  @Test
  void aNarrowedEnclaveTakesItsOwnBundleAndNoOther() throws Exception {
    byte[] second = host.nextSealed(Kind.ENTRY);
    byte[] third = host.nextSealed(Kind.ENTRY);
    entry.ask(FrameType.LOAD, second);
    assertThat(entry.refusal(FrameType.LOAD, second)).isEqualTo("BUNDLE_SERIAL");
    narrow();
    assertThat(entry.refusal(FrameType.LOAD, firstSealed)).isEqualTo("MISUSE");
    assertThat(entry.refusal(FrameType.LOAD, third))
        .as("it may lack a revocation")
        .isEqualTo("MISUSE");
    byte[] foreign = host.empty(Kind.ENTRY).provision(host.newOwner());
    assertThat(entry.refusal(FrameType.LOAD, foreign)).isEqualTo("BUNDLE_DEPLOYMENT");
    entry.ask(FrameType.LOAD, second);
    entry.ask(FrameType.LOAD, third);
  }

  @Test
  void anEnclaveWithoutKeysAndTheCounterHaveNothingToNarrow() throws Exception {
    assertThat(host.empty(Kind.ENTRY).refusal(FrameType.NARROW, new byte[0])).isEqualTo("NO_KEYS");
    assertThat(host.provisioned(Kind.COUNTER).refusal(FrameType.NARROW, Frame.CONTROL, new byte[0]))
        .isEqualTo("MISUSE");
  }
}
