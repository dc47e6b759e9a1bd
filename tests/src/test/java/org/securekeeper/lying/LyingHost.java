package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Pki;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.FrameType;

/** What each test of this package starts with: a provisioned entry enclave, and a client of it. */
abstract class LyingHost {
  static final String A = "/" + Host.CANARY + "-a";
  static final String B = "/" + Host.CANARY + "-b";
  static final String SECRET = Host.CANARY + " secret";
  static final int SEQUENTIAL = 2;

  Host host;
  Host.Box entry;
  byte[] firstSealed;
  Pki alice;
  Connection client;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    host = new Host(folder);
    entry = host.empty(Kind.ENTRY);
    firstSealed = entry.provision(host.owner);
    alice = host.certificate("alice");
    client = entry.connect(0, alice);
  }

  @AfterEach
  void noSecretLeftAnEnclave() {
    host.close();
  }

  static byte[] numberRequest(Stored pending, int number) {
    byte[] path = pending.path().getBytes(UTF_8);
    return ByteBuffer.allocate(8 + path.length + pending.data().length)
        .putInt(number)
        .putInt(path.length)
        .put(path)
        .put(pending.data())
        .array();
  }

  static Stored number(Host.Box counter, Stored pending, int number) throws Exception {
    byte[] answer = counter.ask(FrameType.NUMBER, numberRequest(pending, number));
    int size = ByteBuffer.wrap(answer).getInt();
    return new Stored(
        new String(answer, 4, size, UTF_8), Arrays.copyOfRange(answer, 4 + size, answer.length));
  }

  static byte[] flipped(byte[] bytes, int index) {
    byte[] copy = bytes.clone();
    copy[index] ^= 1;
    return copy;
  }

  /** Returns what the enclave says as it takes the owner's next bundle. */
  List<Host.Answer> loadNext() throws Exception {
    return entry.send(FrameType.LOAD, Frame.CONTROL, host.nextSealed(Kind.ENTRY));
  }
}
