package org.securekeeper.history.internal.ledger;

import java.util.Arrays;
import java.util.List;
import org.securekeeper.protocol.internal.Sha256;

/**
 * An entry as an archive has it.
 *
 * @param head of the history up to here
 * @param values one for each of the entry's {@linkplain Entry#replacements replacements}
 */
public record Archived(long point, byte[] head, byte[] entry, List<OldValue> values) {
  /** Whether it is the one that leads from {@code before} to its own head. */
  public boolean follows(byte[] before) {
    return Arrays.equals(head, Checkpoint.nextHead(before, Sha256.of(entry), 0));
  }
}
