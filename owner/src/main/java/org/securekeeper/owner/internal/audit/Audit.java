package org.securekeeper.owner.internal.audit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.internal.receipt.WitnessPolicy;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.archive.SegmentFile;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.offline.CheckedHistory;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.Milestone;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Mandate;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.owner.internal.witness.WitnessList;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * A replica's archive, checked against the witnesses. It is read twice, to prove and then to tell,
 * so its size does not matter to the memory.
 */
public final class Audit {
  private static final Duration CATCHING_UP = Duration.ofMillis(300);

  /** An entry that has been proved. */
  public interface Proved {
    Archived archived();

    Entry entry();

    List<Event> events() throws IOException;

    When when() throws IOException;
  }

  /** Hears of them in the order of the history. */
  public interface Visitor {
    void visit(Proved entry) throws IOException;
  }

  private interface Tree {
    CheckedHistory load() throws IOException;
  }

  private final Tree tree;
  private final Keys keys;
  private final Stamps stamps;
  private final List<Checkpoint> witnessed;
  private final int majority;

  /** How many witnesses have not answered. */
  private final int silent;

  private final @Nullable Milestone horizon;
  private List<Path> files;
  private ArchiveCheck check;

  /**
   * It asks the witnesses, unless the folder is of an era that has ended.
   *
   * @param wanted the era that is asked for, since a host would rather hand over an old one
   */
  public Audit(SourceFolder source, int wanted, OwnerState state, Secrets secrets)
      throws IOException {
    keys = source.keys(state, secrets, true); // old keys forge nothing that the witnesses have
    int keySet = keys.ownership().keySet();
    Witnessing.Era era =
        state
            .witnessing()
            .eraOf(keySet)
            .orElseThrow(
                () ->
                    new BadInputException(
                        source.folder()
                            + " is not of a verified deployment, so it has no archive. See docs/verified.md."));
    if (keySet != wanted) {
      throw new BadInputException(
          "%s is of era %d, and shows nothing of era %d. Take another folder, or pass --era %d."
              .formatted(source.folder(), keySet, wanted, keySet));
    }
    stamps =
        new Stamps(
            WitnessPolicy.parse(WitnessList.of(state, secrets)),
            Mandate.of(new StorageKeys(secrets, state.deployment()), keySet).origin());
    boolean present = state.witnessing().verified() && keySet == state.keys().keySet();
    witnessed =
        present
            ? Panel.lastCheckpoints(state, secrets)
            : era.end().length == 0
                ? List.of()
                : List.of(Checkpoint.read(new WireReader(era.end())));
    majority = present ? state.witnessing().majority() : 1;
    silent = (present ? state.witnessing().members().size() : 1) - witnessed.size();
    horizon = state.witnessing().horizon(keySet).orElse(null);
    tree = () -> CheckedHistory.of(source, era, state, secrets);
    Path folder = Archive.folderOf(source.folder(), keySet, era.seal().checkpoint().head());
    files = list(folder);
    long bytes = bytes(files);
    check = check();
    if (check.size < awaited()) { // a follower may be a moment behind the witnesses
      LockSupport.parkNanos(CATCHING_UP.toNanos());
      files = list(folder);
      check = bytes(files) == bytes ? check : check();
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    return Files.isDirectory(folder) ? SegmentFile.in(folder) : List.of();
  }

  private static long bytes(List<Path> files) {
    return files.stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private ArchiveCheck check() throws IOException {
    return new ArchiveCheck(
        files, stamps, witnessed, majority, horizon == null ? 0 : horizon.size());
  }

  /** How long an archive must be to have all that a majority of the witnesses have. */
  private long awaited() {
    return witnessed.stream()
        .mapToLong(Checkpoint::size)
        .sorted()
        .skip(majority - 1L)
        .findFirst()
        .orElse(0);
  }

  Keys keys() {
    return keys;
  }

  /** The one in the same folder, once the ledger's code has checked it. */
  CheckedHistory tree() throws IOException {
    return tree.load();
  }

  /** How many entries have been proved. */
  public long entries() {
    return check.runs.stream().mapToLong(Run::count).sum();
  }

  /** Entries from before this time may have been dropped, as the owner has allowed. */
  public Optional<Instant> retainedSince() {
    return Optional.ofNullable(horizon).map(one -> Instant.ofEpochSecond(one.time()));
  }

  /** What keeps the proved entries from being all that happened before {@code until}. */
  public List<String> faults(Instant until) {
    List<String> faults = new ArrayList<>(check.faults);
    if (!isComplete() && until.isAfter(check.stampedAt)) {
      faults.add(
          incompleteness()
              + (check.stampedAt.equals(Instant.EPOCH)
                  ? ""
                  : " The archive reaches up to " + check.stampedAt + "."));
    }
    return faults;
  }

  /** A witness that has not answered may make a majority with one that has more than is proved. */
  private boolean isComplete() {
    long ahead = witnessed.stream().filter(one -> one.size() > check.provedTo).count();
    return check.contained.size() >= majority && ahead + silent < majority;
  }

  private String incompleteness() {
    if (witnessed.size() < majority || check.contained.size() >= majority) {
      return "No majority of the witnesses has said where the history ends.";
    }
    return check.size < awaited()
        ? "The archive lacks " + new Gap(check.size, awaited()) + ", which the witnesses have."
        : "The witnesses have another history. Something has been altered, dropped or moved in "
            + new Gap(Math.min(check.provedTo, check.size - 1), check.size)
            + ".";
  }

  /** It follows the hashes again, since the files may have changed since their check. */
  public void forEach(Visitor visitor) throws IOException {
    Reading reading = new Reading(visitor);
    for (Path file : files) {
      SegmentFile segment = open(file);
      if (segment != null) {
        reading.takeAll(segment);
      }
    }
    if (!reading.runs.isEmpty()) {
      throw changed();
    }
  }

  private static @Nullable SegmentFile open(Path file) throws IOException {
    try {
      return new SegmentFile(file);
    } catch (DamagedFileException amongTheFaults) {
      return null;
    }
  }

  private static DamagedFileException changed() {
    return new DamagedFileException(
        "The archive has changed while it was read, so this list is not proved. Run it on a copy.");
  }

  private final class Reading {
    final Deque<Run> runs = new ArrayDeque<>(check.runs);
    private final Visitor visitor;
    private final Events events = new Events(keys.cipher());
    private final Timeline timeline = new Timeline(files, stamps, Instant.now());
    private long read;
    private byte[] head = {};

    Reading(Visitor visitor) throws IOException {
      this.visitor = visitor;
    }

    void takeAll(SegmentFile segment) throws IOException {
      try (segment) {
        for (Archived one = segment.next(); one != null; one = segment.next()) {
          take(one);
        }
      }
    }

    private void take(Archived archived) throws IOException {
      Run run = runs.peekFirst();
      long place = run == null ? -1 : read++ - run.skipped();
      if (run == null || place < 0) {
        return;
      }
      boolean last = place == run.count() - 1;
      if (archived.point() != run.start() + place + 1
          || !archived.follows(place == 0 ? run.before() : head)
          || (last && !Arrays.equals(archived.head(), run.after()))) {
        throw changed();
      }
      head = archived.head();
      if (last) {
        runs.removeFirst();
      }
      visitor.visit(new One(archived, Entry.parse(archived.entry()), events, timeline));
    }
  }

  private record One(Archived archived, Entry entry, Events all, Timeline timeline)
      implements Proved {
    @Override
    public List<Event> events() throws IOException {
      return all.of(entry);
    }

    @Override
    public When when() throws IOException {
      return timeline.of(archived.point(), entry.time());
    }
  }
}
