package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Finds the state of a data folder just after one transaction. It starts from the newest snapshot
 * that has nothing later. If there is none, or the logs do not lead from it to that transaction, it
 * says why, and which zxids the folder can give.
 */
public final class Rewind {
  /** {@code replay} has led to {@code database}. */
  record Found(Replay replay, Database database) {}

  private final Path folder;
  private final View view;
  private final long zxid;

  /** One for each snapshot, the oldest first. */
  private final List<Replay> replays;

  Rewind(SourceFolder source, long zxid) throws IOException {
    this.folder = source.folder();
    this.view = source.viewForLoading();
    this.zxid = zxid;
    replays =
        view.snapshotFiles().stream()
            .map(snapshot -> new Replay(view, snapshot))
            .sorted(Comparator.comparingLong(Replay::start))
            .toList();
  }

  /** A folder that gives what {@code source} had just after {@code zxid}. No history is checked. */
  public static SourceFolder to(SourceFolder source, long zxid) throws IOException {
    return source.fixedTo(new Rewind(source, zxid).find().database());
  }

  Found find() throws IOException {
    List<String> causes = new ArrayList<>();
    for (int i = replays.size() - 1; i >= 0; i--) {
      Replay replay = replays.get(i);
      if (replay.start() > zxid) {
        continue;
      }
      Replay.Outcome outcome = replay.attempt(zxid);
      if (outcome instanceof Replay.Reached reached) {
        return new Found(replay, reached.database());
      }
      if (outcome instanceof Replay.Missed missed) {
        causes.add(missed.cause());
        throw refusal(causes);
      }
      causes.add(
          replay.name()
              + (outcome instanceof Replay.TooNew
                  ? " may hold effects of later transactions"
                  : " is damaged or cut short"));
    }
    causes.add(
        causes.isEmpty() ? "it has no snapshot from so early" : "there is no older snapshot");
    throw refusal(causes);
  }

  private BadInputException refusal(List<String> causes) throws IOException {
    List<String> ranges = ranges();
    return new BadInputException(
        "%s cannot give the tree at zxid 0x%x: %s. It can give %s.%s"
            .formatted(
                folder,
                zxid,
                String.join(", and ", causes),
                ranges.isEmpty() ? "no zxid at all" : String.join(", and ", ranges),
                view.aboutStrays()));
  }

  /** A range ends where the logs do, or at a gap. The next begins with a snapshot after that. */
  private List<String> ranges() throws IOException {
    List<String> ranges = new ArrayList<>();
    long covered = -1;
    for (Replay replay : replays) {
      OptionalLong first = replay.start() > covered ? firstOf(replay) : OptionalLong.empty();
      if (first.isPresent()) {
        covered = replay.last();
        ranges.add(
            first.getAsLong() == covered
                ? "0x%x".formatted(covered)
                : "0x%x to 0x%x".formatted(first.getAsLong(), covered));
      }
    }
    return ranges;
  }

  private static OptionalLong firstOf(Replay replay) throws IOException {
    long first = replay.start();
    Replay.Outcome outcome = replay.attempt(first);
    while (outcome instanceof Replay.TooNew tooNew) {
      first = tooNew.zxid();
      outcome = replay.attempt(first);
    }
    return outcome instanceof Replay.Reached ? OptionalLong.of(first) : OptionalLong.empty();
  }
}
