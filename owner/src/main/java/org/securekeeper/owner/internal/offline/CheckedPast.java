package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * A verified deployment's data as it was just after one transaction, which the ledger's own code
 * has followed up to there. A witness states only how its history ends. So it confirms an earlier
 * point only if the folder's logs lead on from that point to that end.
 *
 * @param history ends with that transaction
 * @param confirmations how many witnesses have a history that begins with this one
 */
public record CheckedPast(CheckedHistory history, long confirmations) {
  /** {@code witnessed} has the checkpoint of each witness of {@code era} that has answered. */
  public static CheckedPast of(
      SourceFolder source,
      long zxid,
      List<Checkpoint> witnessed,
      Witnessing.Era era,
      OwnerState state,
      Secrets secrets)
      throws IOException {
    Replay replay = new Rewind(source, zxid).find().replay();
    CheckedHistory whole = witnessed.isEmpty() ? null : whole(source, replay, era, state, secrets);
    CheckedHistory past =
        CheckedHistory.of(source, tree -> replay.repeat(tree, zxid), era, state, secrets);
    Checkpoint then = past.checkpoint();
    if (whole == null || !whole.contains(then)) {
      return new CheckedPast(past, 0);
    }
    return new CheckedPast(
        past,
        witnessed.stream()
            .filter(end -> end.size() >= then.size())
            .filter(whole::contains)
            .count());
  }

  /**
   * The history as far as the logs lead, without its tree, so that only one is ever in memory. Null
   * if it fails its check, which the part before the transaction may yet pass.
   */
  private static @Nullable CheckedHistory whole(
      SourceFolder source, Replay replay, Witnessing.Era era, OwnerState state, Secrets secrets)
      throws IOException {
    try {
      CheckedHistory whole = CheckedHistory.of(source, replay::toLast, era, state, secrets);
      return new CheckedHistory(source, whole.checkpoint(), whole.backlog());
    } catch (DamagedFileException refused) {
      return null;
    }
  }
}
