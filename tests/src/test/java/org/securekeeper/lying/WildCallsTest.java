package org.securekeeper.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.protocol.FrameType;

/** The host calls out of order, from many threads, and with wild lengths and handles. */
class WildCallsTest extends LyingHost {
  private static final byte[] NONE = new byte[0];

  private void assertStillServes() throws Exception {
    assertThat(client.read(A, client.create(A, SECRET).data())).isEqualTo(SECRET);
  }

  @Test
  void framesOutOfOrderOrOfNoKnownTypeAreRefused() throws Exception {
    byte[] settings = Connection.settings(host.clock);
    for (Kind kind : Kind.values()) {
      for (int type = FrameType.NUMBER; type <= FrameType.VOUCH + 1; type++) {
        assertThat(host.empty(kind).refusal(type, 0, settings)).isEqualTo("NO_KEYS");
      }
    }
    for (int type :
        List.of(0, -1, FrameType.NUMBER, FrameType.DONE, FrameType.ESTABLISHED, FrameType.OPEN)) {
      assertThat(entry.send(FrameType.OPEN, 1, settings)).isEmpty();
      assertThat(entry.refusal(type, 1, settings)).isEqualTo("MISUSE");
      assertThat(entry.refusal(FrameType.TLS, 1, NONE)).as("it is closed").isEqualTo("MISUSE");
    }
    for (int handle : List.of(1024, Integer.MAX_VALUE, Integer.MIN_VALUE, -1)) {
      assertThat(entry.refusal(FrameType.OPEN, handle, settings)).isEqualTo("MISUSE");
    }
    for (int size = 0; size < settings.length; size++) {
      assertThat(entry.refusal(FrameType.OPEN, 1, Arrays.copyOf(settings, size)))
          .isEqualTo("MALFORMED");
    }
    assertStillServes();
  }

  @Test
  void aDeploymentThatIsNotVerifiedHasNoLedger() throws Exception {
    Host.Box counter = host.provisioned(Kind.COUNTER);
    for (int type = FrameType.RECORDS; type <= FrameType.VOUCH; type++) {
      assertThat(counter.refusal(type, NONE)).isEqualTo("MISUSE");
    }
  }

  @Test
  void wildLengthsAreRefused() throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(64);
    for (int claimed : List.of(1, Integer.MAX_VALUE, -1)) {
      byte[] frame =
          ByteBuffer.allocate(12).putInt(FrameType.TLS).putInt(1).putInt(claimed).array();
      assertThatThrownBy(() -> entry.cross(frame, 64)).isInstanceOf(EnclaveException.class);
      assertThatThrownBy(() -> entry.calls.exchange(null, claimed, buffer, 64))
          .isInstanceOf(EnclaveException.class);
      assertThatThrownBy(() -> entry.calls.exchange(null, 0, null, claimed))
          .isInstanceOf(EnclaveException.class);
    }
    assertThatThrownBy(() -> entry.calls.exchange(buffer, -1, buffer, 64))
        .isInstanceOf(EnclaveException.class);
    assertThatThrownBy(() -> entry.calls.exchange(null, 0, buffer, -1))
        .isInstanceOf(EnclaveException.class);
    assertStillServes();
  }

  @Test
  void outputTakenInPiecesIsTheSameAndNoInputComesBetween() throws Exception {
    byte[] frame = Host.frame(0, 7, NONE);
    byte[] whole = entry.cross(frame, 1024);
    ByteBuffer pieces = ByteBuffer.allocate(whole.length).put(entry.cross(frame, 3));
    assertThatThrownBy(() -> entry.cross(frame, 1024)).isInstanceOf(EnclaveException.class);
    while (pieces.hasRemaining()) {
      pieces.put(entry.cross(NONE, 1));
    }
    assertThat(pieces.array()).isEqualTo(whole);
    assertStillServes();
  }

  @Test
  void randomFramesFromManyThreadsGetErrorsAndLeaveOtherConnectionsAlone() throws Exception {
    List<Callable<Integer>> callers = new ArrayList<>();
    for (int seed = 1; seed <= 4; seed++) {
      Random random = new Random(seed);
      callers.add(() -> callAtRandom(random));
    }
    ExecutorService threads = Executors.newFixedThreadPool(callers.size());
    try {
      for (Future<Integer> refusals : threads.invokeAll(callers)) {
        assertThat(refusals.get()).isPositive();
      }
    } finally {
      threads.shutdown();
    }
    assertStillServes();
  }

  private int callAtRandom(Random random) {
    int refusals = 0;
    for (int answered = 0; answered < 500; ) {
      int type = random.nextInt(FrameType.INSTALL, FrameType.VOUCH + 2);
      byte[] body =
          type == FrameType.OPEN
              ? Connection.settings(host.clock)
              : Host.randomBytes(random, random.nextInt(200));
      try {
        for (Host.Answer answer : entry.send(type, random.nextInt(1, 5), body)) {
          if (type != FrameType.NARROW) {
            assertThat(answer.type()).isIn(FrameType.FAILED, FrameType.TLS);
            refusals++;
          }
        }
        answered++;
      } catch (EnclaveException anotherIsInside) {
        Thread.yield();
      }
    }
    return refusals;
  }
}
