package org.securekeeper.history.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.Txn;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * For Jazzer: what the owner and a replica read of a history is refused with a reason, or comes
 * back as the same bytes once it is written and read again. The first byte says what it is.
 */
public final class HistoryFuzzer {
  private interface Rewrite {
    byte[] of(byte[] bytes) throws IOException;
  }

  private static final List<Rewrite> FORMATS =
      List.of(
          bytes -> SavedHistory.decode(bytes).encode(),
          bytes -> WitnessStatus.read(new WireReader(bytes)).encode(),
          bytes -> Submission.read(new WireReader(bytes)).encode(),
          HistoryFuzzer::roster,
          HistoryFuzzer::envelope);

  private static byte[] roster(byte[] bytes) throws IOException {
    Roster roster =
        Roster.of(new Manifest(new Fields().addOptional(BundleField.ROSTER, bytes).toBytes()));
    return roster == null ? bytes : roster.encode();
  }

  /** Each part is a byte for its type, and a sized body. */
  private static byte[] envelope(byte[] bytes) throws IOException {
    List<Txn> parts = new ArrayList<>();
    for (WireReader in = new WireReader(bytes); in.hasMore(); ) {
      parts.add(new Txn(in.bytes(1)[0], in.sized()));
    }
    Envelope envelope = Envelope.of(new TxnHeader(1, 1, 1, 1, OpCode.multi), new MultiTxn(parts));
    if (envelope == null) {
      return bytes;
    }
    assertThat(envelope.failure().part()).isLessThanOrEqualTo(envelope.parts().size());
    envelope.inner();
    return join(envelope.asMulti());
  }

  private static byte[] join(MultiTxn multi) {
    WireWriter out = new WireWriter();
    multi
        .getTxns()
        .forEach(one -> out.bytes(new byte[] {(byte) one.getType()}).sized(one.getData()));
    return out.toBytes();
  }

  public static void fuzzerInitialize() throws IOException {
    Seal era = new Seal(Checkpoint.first(1, 0, new byte[32]), new byte[16]);
    Intent intent = Intent.of(new byte[Intent.SIZE_MIN]);
    List<Txn> failure = List.of(new Txn(OpCode.error, new byte[] {-1, -1, -1, -101}));
    seed(0, SavedHistory.atStartOf(era).encode());
    seed(3, new Roster(1, era, List.of("w.example:1")).encode());
    seed(4, join(new Envelope(intent, OpCode.error, failure).asMulti()));
  }

  private static void seed(int format, byte[] bytes) throws IOException {
    Files.write(
        Path.of(System.getenv("SEEDS"), "seed-" + format),
        new WireWriter().bytes(new byte[] {(byte) format}).bytes(bytes).toBytes());
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    Rewrite format = FORMATS.get(Math.floorMod(input[0], FORMATS.size()));
    byte[] once;
    try {
      once = format.of(Arrays.copyOfRange(input, 1, input.length));
    } catch (IOException refused) {
      return;
    }
    assertThat(format.of(once)).isEqualTo(once);
  }
}
