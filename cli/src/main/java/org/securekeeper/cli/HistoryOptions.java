package org.securekeeper.cli;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.CheckedHistory;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Panel;
import picocli.CommandLine.Option;

/** Checks the history in a data folder that is of a verified deployment. */
final class HistoryOptions {
  @Option(
      names = "--unchecked",
      description = "In a verified deployment: take the data even if the ledger would refuse it.")
  boolean unchecked;

  /** Null if the data under {@code keys} is not verified, or is not to be checked. */
  @Nullable CheckedHistory check(SourceFolder source, Keys keys, OwnerState state, Secrets secrets)
      throws IOException {
    Optional<Witnessing.Era> era = state.witnessing().eraOf(keys.ownership().keySet());
    return unchecked || era.isEmpty() ? null : CheckedHistory.of(source, era.get(), state, secrets);
  }

  /** The same for a command that only reads. It says how the data stands with the witnesses. */
  SourceFolder checkAndTell(SourceFolder source, Keys keys, OwnerFolder owner, Secrets secrets)
      throws IOException {
    OwnerState state = owner.state();
    CheckedHistory checked = check(source, keys, state, secrets);
    if (checked == null) {
      return source;
    }
    boolean present =
        state.witnessing().verified() && keys.ownership().keySet() == state.keys().keySet();
    List<Checkpoint> witnessed = present ? new Panel(owner, secrets).checkpoints() : List.of();
    System.out.println(
        checked.compare(witnessed)
            + (checked.isLatest(witnessed, state.witnessing().majority())
                ? ". It has all that clients have seen."
                : ". No majority of witnesses confirms that it has all that clients have seen."));
    return checked.source();
  }
}
