package org.securekeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.securekeeper.client.TestBytes.base64;
import static org.securekeeper.client.TestBytes.be32;
import static org.securekeeper.client.TestBytes.join;
import static org.securekeeper.client.TestBytes.le32;
import static org.securekeeper.client.TestBytes.le64;
import static org.securekeeper.client.TestBytes.sha256;
import static org.securekeeper.client.TestBytes.sized;
import static org.securekeeper.client.TestWitness.COSIGNATURE;
import static org.securekeeper.client.TestWitness.PLAIN;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.security.auth.x500.X500Principal;
import org.apache.zookeeper.ZooDefs.OpCode;

/** Makes a receipt from its fields, which start as those of a valid write. */
final class ReceiptBuilder {
  static final String ORIGIN = "securekeeper/" + "5e".repeat(32) + "/1";
  static final long TIME = 1_790_000_000;
  static final byte[] DATA = "threads=8".getBytes(UTF_8);
  static final TestWitness LOG = TestWitness.of(ORIGIN, 0);
  static final List<TestWitness> WITNESSES =
      IntStream.rangeClosed(1, 5).mapToObj(i -> TestWitness.of("w" + i + ":2190", i)).toList();

  long zxid = 0x100000007L;
  long error;
  int intentType = 5;
  int kind = 1;
  byte[] subject = new X500Principal("CN=billing,O=Example").getEncoded();
  byte[] deeds = deed(OpCode.setData, false, sha256(DATA), "/config");
  byte[] padding = new byte[9];
  byte[] effects = {};
  int index = 5;
  int size = 11;
  List<TestWitness> signers = WITNESSES.subList(2, 4);

  /** Witnesses 1 to 3 are the former set, and 3 to 5 the present one. */
  static String policy() {
    return definitions()
        + """
        group term-1 2 witness-1 witness-2 witness-3
        group term-2 2 witness-3 witness-4 witness-5
        group any-term any term-1 term-2
        quorum any-term
        """;
  }

  static String definitions() {
    StringBuilder text = new StringBuilder("# comment\nlog " + LOG.vkey(PLAIN) + "\n");
    for (int i = 0; i < WITNESSES.size(); i++) {
      text.append("witness witness-" + (i + 1) + " " + WITNESSES.get(i).vkey(COSIGNATURE) + "\n");
    }
    return text.toString();
  }

  static byte[] deed(int opcode, boolean sequential, byte[] hash, String path) {
    return join(le32(opcode), le32(sequential ? 1 : 0), le64(0), hash, sized(path.getBytes(UTF_8)));
  }

  static byte[] sequenceNumber(int number) {
    return join(be32(0x80000001), sized(be32(number)));
  }

  byte[] note() {
    return join(new byte[16], be32(kind), sized(sha256(), subject), sized(deeds), padding);
  }

  byte[] entry() {
    byte[] intent = sized(le32(intentType), new byte[20], sha256(note()), new byte[13]);
    return join(le64(zxid), le64(1), le64(2), le64(error), le64(3), intent, effects);
  }

  byte[] extra() {
    return join("SKR1".getBytes(UTF_8), sha256(be32(index)), sized(entry()), note());
  }

  /** Each witness signs a second after the one before it. */
  String checkpoint() {
    String text = ORIGIN + "\n" + size + "\n" + base64(root(0, size)) + "\n";
    StringBuilder note = new StringBuilder(text + "\n" + LOG.sign(text));
    for (int i = 0; i < signers.size(); i++) {
      note.append(signers.get(i).cosign(text, TIME + i));
    }
    return note.toString();
  }

  String text() {
    return text(extra(), checkpoint());
  }

  String text(byte[] extra, String checkpoint) {
    StringBuilder text = new StringBuilder("c2sp.org/tlog-proof@v1\n");
    text.append("extra " + base64(extra) + "\nindex " + index + "\n");
    proof(0, size).forEach(hash -> text.append(base64(hash) + "\n"));
    return text + "\n" + checkpoint;
  }

  /** MTH of RFC 6962, section 2.1. */
  private byte[] root(int from, int to) {
    if (to - from == 1) {
      return sha256(new byte[] {0}, sha256(be32(from)), sha256(from == index ? entry() : DATA));
    }
    int split = from + Integer.highestOneBit(to - from - 1);
    return sha256(new byte[] {1}, root(from, split), root(split, to));
  }

  /** PATH of RFC 6962, section 2.1.1. */
  private List<byte[]> proof(int from, int to) {
    if (to - from == 1) {
      return new ArrayList<>();
    }
    int split = from + Integer.highestOneBit(to - from - 1);
    List<byte[]> proof = index < split ? proof(from, split) : proof(split, to);
    proof.add(index < split ? root(split, to) : root(from, split));
    return proof;
  }
}
