package org.securekeeper.cli;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.CheckedHistory;
import org.securekeeper.owner.internal.offline.CheckedPast;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.Rewind;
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
    List<Checkpoint> witnessed = witnessed(keys, owner, secrets);
    System.out.println(
        checked.compare(witnessed)
            + (checked.isLatest(witnessed, state.witnessing().majority())
                ? ". It has all that clients have seen."
                : ". No majority of witnesses confirms that it has all that clients have seen."));
    return checked.source();
  }

  /** The same for the data as it was just after the transaction {@code zxid}. */
  SourceFolder rewindAndTell(
      SourceFolder source, long zxid, Keys keys, OwnerFolder owner, Secrets secrets)
      throws IOException {
    OwnerState state = owner.state();
    Optional<Witnessing.Era> era = state.witnessing().eraOf(keys.ownership().keySet());
    if (unchecked || era.isEmpty()) {
      SourceFolder rewound = Rewind.to(source, zxid);
      if (era.isPresent()) {
        System.out.println("Neither the ledger's code nor any witness has checked this history.");
      }
      return rewound;
    }
    List<Checkpoint> witnessed = witnessed(keys, owner, secrets);
    CheckedPast past = CheckedPast.of(source, zxid, witnessed, era.get(), state, secrets);
    System.out.printf(
        "The ledger's code accepts the history of %,d entries up to zxid 0x%x. %s%n",
        past.history().checkpoint().size(), zxid, verdict(past, witnessed.size(), keys, state));
    return past.history().source();
  }

  private static String verdict(CheckedPast past, int answers, Keys keys, OwnerState state) {
    String unconfirmed = "No majority of witnesses confirms that it is the one that clients saw: ";
    if (!isOfPresentEra(keys, state)) {
      return unconfirmed + "its era has ended, so none was asked.";
    }
    int majority = state.witnessing().majority();
    if (past.confirmations() >= majority) {
      return "A majority of witnesses confirms that it is the one that clients saw.";
    }
    return unconfirmed
        + (answers < majority
            ? "too few have answered."
            : "the folder's logs do not lead from there to the point that they have reached.");
  }

  private static List<Checkpoint> witnessed(Keys keys, OwnerFolder owner, Secrets secrets)
      throws IOException {
    return isOfPresentEra(keys, owner.state())
        ? new Panel(owner, secrets).checkpoints()
        : List.of();
  }

  private static boolean isOfPresentEra(Keys keys, OwnerState state) {
    return state.witnessing().verified() && keys.ownership().keySet() == state.keys().keySet();
  }
}
