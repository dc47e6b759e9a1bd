package org.securekeeper.owner.internal.witness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.MacPurpose;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * For Jazzer: a witness refuses any request with a reason, or answers it. Its history changes only
 * by a ledger's checkpoint, and only grows. Odd inputs get a ledger's MAC, to reach the rules.
 */
public final class WitnessFuzzer {
  private static final byte[] KEY = new byte[Format.KEY_SIZE];
  private static Witness witness;

  public static void fuzzerInitialize() throws IOException {
    Path folder = Files.createTempDirectory("witness-fuzzer");
    Tip empty = new Tip(Checkpoint.first(1, 0, new byte[Format.HASH_SIZE]), Frontier.EMPTY);
    var first =
        new WitnessState(new Membership(1, 1, KEY, 0, 3), WitnessStatus.State.SERVING, 0, empty);
    WitnessFolder.create(folder, "127.0.0.1:1", Crypto.random(Format.KEY_SIZE), first);
    witness = new Witness(WitnessFolder.open(folder));
    SafeFiles.deleteTree(folder); // its file stays open

    byte[] digest = new byte[Format.HASH_SIZE];
    var next = new Checkpoint(new UUID(1, 1), 1, 1, 1, Checkpoint.nextHead(digest, digest, 0));
    List<byte[]> statements = List.of(new Statement(1, empty).seal(KEY));
    byte[] seed =
        new Submission(next, macOf(next.encode()), new Backlog.Digests(0, digest), statements)
            .encode();
    Files.write(
        Path.of(System.getenv("SEEDS"), "seed-submission"),
        new WireWriter().bytes(new byte[] {2 * WitnessLink.SUBMIT + 1}).bytes(seed).toBytes());
  }

  private static byte[] macOf(byte[] request) {
    return Crypto.chain(KEY, Arrays.copyOf(request, Checkpoint.SIZE), MacPurpose.CHECKPOINT);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    int tag = input[0] >> 1;
    byte[] request = Arrays.copyOfRange(input, 1, input.length);
    if (input[0] % 2 != 0 && request.length >= Submission.HEAD_SIZE) {
      System.arraycopy(macOf(request), 0, request, Checkpoint.SIZE, Format.BLOCK_SIZE);
    }
    WitnessStatus before = witness.status();
    boolean mayChange = witness.isLedgers(tag, Arrays.copyOf(request, Submission.HEAD_SIZE));
    try {
      witness.answer(tag, request);
    } catch (IOException refused) {
      assertThat(refused.getMessage()).isNotBlank();
      mayChange = false;
    }
    if (!Arrays.equals(witness.status().encode(), before.encode())) {
      assertThat(mayChange).isTrue();
      assertThat(witness.status().checkpoint().size()).isGreaterThan(before.checkpoint().size());
    }
  }
}
