package org.securekeeper.owner.internal.audit;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.internal.receipt.Cosigned;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.archive.SegmentFile;
import org.securekeeper.history.internal.archive.Stamp;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.Frontier;
import org.securekeeper.history.internal.ledger.Point;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * Reads an archive once, and finds which of its entries the witnesses vouch for. An entry's head
 * covers all before it. So a run of entries is proved up to the last whose head a majority of the
 * witnesses have, or whose tree has the root of a stamp.
 */
final class ArchiveCheck {
  private static final int FAULTS_MAX = 20;

  /** A stamp that claims the root which the entries up to {@code head} give. */
  private record Match(Stamp stamp, byte[] head, byte[] root) {}

  final List<Run> runs = new ArrayList<>();
  final List<String> faults = new ArrayList<>();

  /** Of the last stamp that has proved a run. */
  Instant stampedAt = Instant.EPOCH;

  /** The witnesses whose checkpoints are in the archive, by their places in the list. */
  final Set<Integer> contained = new HashSet<>();

  /** The point of the last entry that was read. */
  long size;

  /** The point of the last entry that is proved. */
  long provedTo;

  private final Stamps stamps;
  private final List<Checkpoint> witnessed;
  private final int majority;
  private final long horizon;
  private long read;
  private byte[] head = new byte[0];

  /** Null from a fault on, until the next segment gives it. */
  private @Nullable Frontier frontier;

  /** Where a segment gave the frontier. Its root proves no head until one has been added. */
  private long adopted;

  // These are of the run that is being read.
  private long start;
  private Run proved = new Run(0, 0, 0, head, head);
  private @Nullable Match match;
  private final List<Checkpoint> passed = new ArrayList<>();

  /** Entries up to the point {@code horizon} may be missing. */
  ArchiveCheck(
      List<Path> files, Stamps stamps, List<Checkpoint> witnessed, int majority, long horizon)
      throws IOException {
    this.stamps = stamps;
    this.witnessed = witnessed;
    this.horizon = horizon;
    this.majority = majority;
    IntStream.range(0, witnessed.size())
        .filter(i -> witnessed.get(i).size() == 0)
        .forEach(contained::add);
    for (Path file : files) {
      try (SegmentFile segment = new SegmentFile(file)) {
        follow(segment, Stamp.of(file));
      } catch (DamagedFileException e) {
        fault(String.valueOf(e.getMessage()));
      }
    }
    endRun(false);
  }

  private void follow(SegmentFile segment, List<Stamp> own) throws IOException {
    Map<Long, Stamp> bySize = new HashMap<>();
    own.forEach(stamp -> bySize.putIfAbsent(stamp.size(), stamp));
    enter(segment.start());
    compare(bySize.get(size));
    for (Archived entry = segment.next(); entry != null; entry = segment.next()) {
      take(entry);
      compare(bySize.get(size));
    }
  }

  private void enter(Point first) {
    if (first.size() == size && Arrays.equals(first.head(), head)) {
      adopted = frontier == null ? size : adopted;
      frontier = frontier == null ? first.frontier() : frontier;
      return;
    }
    long expected = Math.max(size, horizon);
    if (first.size() > expected) {
      fault("The archive lacks " + new Gap(expected, first.size()) + ".");
    } else if (size > horizon || first.size() < size) {
      fault(
          "Entry %d does not follow entry %d, which comes before it in the archive."
              .formatted(first.size() + 1, size));
    }
    restart(first.size(), first.head());
    frontier = first.frontier();
    adopted = size;
  }

  private void take(Archived entry) {
    if (entry.point() == size + 1 && entry.follows(head)) {
      read++;
      head = entry.head();
      frontier = frontier == null ? null : frontier.adding(head, size);
      size++;
      compareWithWitnesses();
      return;
    }
    fault(
        entry.point() == size + 1
            ? "Entry %d, which claims zxid 0x%x, has been altered."
                .formatted(size + 1, Entry.zxidOf(entry.entry()))
            : "Entry %d has been dropped or moved: entry %d is in its place."
                .formatted(size + 1, entry.point()));
    read++;
    restart(entry.point(), entry.head());
  }

  /** What only a minority has may be a fork, and may yet be dropped. */
  private void compareWithWitnesses() {
    for (int i = 0; i < witnessed.size(); i++) {
      if (witnessed.get(i).size() == size && Arrays.equals(witnessed.get(i).head(), head)) {
        contained.add(i);
        passed.add(witnessed.get(i));
        if (passed.size() >= majority) {
          Checkpoint shared = passed.get(passed.size() - majority);
          prove(shared.size(), shared.head());
        }
      }
    }
  }

  /** Signatures are slow to check, so only the last match of a run is. */
  private void compare(@Nullable Stamp stamp) {
    if (stamp == null || frontier == null || size == adopted) {
      return;
    }
    byte[] root = frontier.root();
    if (stamp.hasRoot(root)) {
      match = new Match(stamp, head, root);
    } else if (stamps.open(stamp) != null) {
      settle();
      fault(
          "The witnesses have signed another history. Something has been altered, dropped or moved in %s."
              .formatted(new Gap(start + proved.count(), size)));
      begin(size, head);
    }
  }

  private void settle() {
    Cosigned signed = match == null ? null : stamps.open(match.stamp, match.root);
    if (match != null && signed != null) {
      stampedAt = signed.earliest();
      prove(signed.size(), match.head);
    }
    match = null;
  }

  private void prove(long point, byte[] at) {
    if (point - start > proved.count()) {
      proved = new Run(proved.skipped(), start, point - start, proved.before(), at);
    }
  }

  private void restart(long point, byte[] at) {
    endRun(true);
    begin(point, at);
  }

  private void endRun(boolean broken) {
    settle();
    if (broken && size > Math.max(horizon, start + proved.count())) {
      fault(
          "Nothing proves "
              + new Gap(start + proved.count(), size)
              + ", which the list leaves out.");
    }
    keepRun();
  }

  private void keepRun() {
    if (proved.count() > 0) {
      runs.add(proved);
      provedTo = start + proved.count();
    }
    proved = new Run(read, size, 0, head, head);
  }

  private void begin(long point, byte[] at) {
    keepRun();
    passed.clear();
    start = point;
    size = point;
    head = at;
    frontier = null;
    proved = new Run(read, point, 0, at, at);
  }

  private void fault(String text) {
    if (faults.size() < FAULTS_MAX) {
      faults.add(text);
    } else if (faults.size() == FAULTS_MAX) {
      faults.add("There are more faults.");
    }
  }
}
