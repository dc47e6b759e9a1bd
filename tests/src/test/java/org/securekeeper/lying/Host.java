package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLContext;
import org.securekeeper.jni.BareCalls;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Product;
import org.securekeeper.protocol.FrameType;

/**
 * A host that drives the real enclaves through their ecalls, with an owner and clients at hand. It
 * keeps every byte that leaves an enclave, and on closing looks in them for canaries and keys.
 */
final class Host implements AutoCloseable {
  /** Tests put it in each name, payload and password that the host must not learn. */
  static final String CANARY = "kestrel";

  record Answer(int type, int handle, byte[] body) {
    /** The enclave's name for an error, such as INTEGRITY. */
    String error() {
      return new String(body, ISO_8859_1).split(":")[0];
    }
  }

  final Pki clientCa = Pki.root("CN=clients", Pki.Terms.CA);
  final TestOwner owner;

  /** What the host tells the enclave the time is. */
  Instant clock = Instant.now();

  private final Path folder;
  private final byte[] machineKey = new byte[Enclaves.MACHINE_KEY_SIZE];
  private final Enclaves enclaves;
  private final List<BareCalls> made = new ArrayList<>();
  private final StringBuffer seen = new StringBuffer();
  private int count;

  Host(Path folder) throws Exception {
    this.folder = folder;
    new SecureRandom().nextBytes(machineKey);
    String files = System.getProperty("enclaves", Product.DIST.resolve("lib/native").toString());
    enclaves = new Enclaves(Images.in(Path.of(files)), machineKey);
    owner = newOwner();
  }

  TestOwner newOwner() throws Exception {
    return new TestOwner(folder.resolve("owner-" + count++), clientCa.chain().get(0));
  }

  Pki certificate(String name) throws Exception {
    return clientCa.issue("CN=" + name, Pki.Terms.CLIENT);
  }

  SSLContext tls(Pki client) throws Exception {
    return (client == null ? clientCa : client)
        .credentials(folder.resolve("client-" + count++), owner.serverCa)
        .sslContext(client != null);
  }

  boolean isVirtual() {
    return enclaves.images().isVirtual();
  }

  Box empty(Kind kind) throws IOException {
    return onMachine(kind, machineKey);
  }

  Box onMachine(Kind kind, byte[] key) throws IOException {
    made.add(new BareCalls(enclaves, kind, key));
    return new Box(made.get(made.size() - 1));
  }

  Box provisioned(Kind kind) throws Exception {
    Box box = empty(kind);
    box.provision(owner);
    return box;
  }

  /** The owner's next bundle, sealed by an enclave made for the purpose. */
  byte[] nextSealed(Kind kind) throws Exception {
    return empty(kind).provision(owner);
  }

  static byte[] frame(int type, int handle, byte[] body) {
    return ByteBuffer.allocate(Frame.HEADER_SIZE + body.length)
        .putInt(type)
        .putInt(handle)
        .putInt(body.length)
        .put(body)
        .array();
  }

  static byte[] randomBytes(Random random, int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  /** One enclave. */
  final class Box {
    final BareCalls calls;

    private Box(BareCalls calls) {
      this.calls = calls;
    }

    /** One ecall. Returns what fits in {@code capacity}. */
    byte[] cross(byte[] input, int capacity) throws EnclaveException {
      ByteBuffer output = ByteBuffer.allocateDirect(capacity);
      byte[] all = new byte[capacity];
      try {
        long ready =
            calls.exchange(
                ByteBuffer.allocateDirect(input.length + 1).put(input),
                input.length,
                output,
                capacity);
        output.get(0, all);
        return Arrays.copyOf(all, (int) Math.min(ready, capacity));
      } finally {
        output.get(0, all);
        int end = capacity;
        while (end > 0 && all[end - 1] == 0) {
          end--;
        }
        seen.append(new String(all, 0, end, ISO_8859_1));
      }
    }

    List<Answer> send(int type, int handle, byte[] body) throws EnclaveException {
      ByteBuffer output =
          ByteBuffer.wrap(cross(frame(type, handle, body), 4096 + 16 * body.length));
      List<Answer> answers = new ArrayList<>();
      while (output.hasRemaining()) {
        Answer answer = new Answer(output.getInt(), output.getInt(), new byte[output.getInt()]);
        output.get(answer.body());
        answers.add(answer);
      }
      return answers;
    }

    /** The body of DONE. */
    byte[] ask(int type, byte[] body) throws EnclaveException {
      List<Answer> answers = send(type, Frame.CONTROL, body);
      Answer last = answers.get(answers.size() - 1);
      assertThat(last.type()).as(last::error).isEqualTo(FrameType.DONE);
      return last.body();
    }

    /** The name of the error that must be the only answer. */
    String refusal(int type, int handle, byte[] body) throws EnclaveException {
      List<Answer> answers = send(type, handle, body);
      assertThat(answers).extracting(Answer::type).containsExactly(FrameType.FAILED);
      return answers.get(0).error();
    }

    String refusal(int type, byte[] body) throws EnclaveException {
      return refusal(type, Frame.CONTROL, body);
    }

    byte[] challenge(TestOwner by) throws EnclaveException {
      return ask(FrameType.CHALLENGE, by.challenge(enclaves.reportTarget()));
    }

    /** Returns the sealed bundle. */
    byte[] provision(TestOwner by) throws Exception {
      return ask(FrameType.INSTALL, by.bundle(challenge(by)).sign().encode());
    }

    /** A connection before its handshake. */
    Connection open(int handle, Pki client) throws Exception {
      return new Connection(this, handle, tls(client), Connection.settings(clock));
    }

    /** A connection with a session. */
    Connection connect(int handle, Pki client) throws Exception {
      return open(handle, client).shakeHands().startSession();
    }
  }

  /** Which canaries and which halves of keys are among {@code bytes}. */
  List<String> secretsIn(CharSequence bytes) {
    List<String> secrets = new ArrayList<>(List.of(CANARY));
    for (byte[] key : owner.keys) {
      for (int end = key.length; end >= 16; end -= 16) {
        secrets.add(new String(key, end - 16, 16, ISO_8859_1));
      }
    }
    return secrets.stream().filter(bytes.toString()::contains).toList();
  }

  CharSequence seen() {
    return seen;
  }

  @Override
  public void close() {
    made.forEach(BareCalls::close);
    assertThat(secretsIn(seen).size()).as("secrets that left an enclave").isZero();
  }
}
