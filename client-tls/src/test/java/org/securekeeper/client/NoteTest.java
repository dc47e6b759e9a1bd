package org.securekeeper.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.client.TestBytes.be32;
import static org.securekeeper.client.TestBytes.join;
import static org.securekeeper.client.TestBytes.le32;
import static org.securekeeper.client.TestBytes.le64;
import static org.securekeeper.client.TestBytes.sized;

import java.io.IOException;
import java.util.Arrays;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.junit.jupiter.api.Test;
import org.securekeeper.client.internal.receipt.Note;

/** Notes of every kind, as an audit reads them. */
class NoteTest {
  private final ReceiptBuilder builder = new ReceiptBuilder();

  private static void assertMalformed(byte[] note, String cause) {
    assertThatThrownBy(() -> Note.parse(note))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aLoggedReadHasItsVersion() throws IOException {
    builder.kind = 2;
    builder.deeds =
        join(le32(OpCode.getData), le32(0), le64(1L << 40), new byte[32], sized(new byte[] {'/'}));
    Note note = Note.parse(builder.note());

    assertThat(note.kind()).isEqualTo(Note.Kind.READ);
    assertThat(note.deeds()).extracting(Note.Deed::version).containsExactly(1L << 40);
  }

  @Test
  void aDeniedPathThatIsNotUtf8DoesNotStopAnAudit() throws IOException {
    builder.kind = 3;
    builder.deeds[builder.deeds.length - 1] = (byte) 0xff;

    assertThat(Note.parse(builder.note()).deeds().get(0).path()).isEqualTo("/confi\uFFFD");
  }

  @Test
  void operationsHaveZooKeepersNames() {
    for (int opcode = -20; opcode < 200; opcode++) {
      assertThat(new Note.Deed(opcode, false, 0, new byte[32], "/").operation())
          .isEqualTo(Request.op2String(opcode));
    }
  }

  @Test
  void aNoteThatIsCutShortIsRefused() {
    byte[] note = builder.note();
    for (int length = 0; length < note.length - builder.padding.length; length++) {
      assertMalformed(Arrays.copyOf(note, length), "cut short");
    }
    assertMalformed(join(new byte[16], be32(1), be32(-1)), "cut short");
    assertMalformed(join(new byte[16], be32(1), sized(new byte[31]), sized()), "writer");
  }

  @Test
  void aValueOutsideItsRangeIsRefused() {
    assertMalformed(join(builder.note(), new byte[] {1}), "padding");
    builder.deeds[4] = 2;
    assertMalformed(builder.note(), "neither sequential nor plain");
    builder.kind = 4;
    assertMalformed(builder.note(), "its kind is 4");
  }
}
