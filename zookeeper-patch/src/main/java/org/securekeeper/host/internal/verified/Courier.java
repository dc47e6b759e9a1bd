package org.securekeeper.host.internal.verified;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a replica's checkpoints to one witness, one at a time, on a thread of its own. */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

  /** While no client waits, this is how often the witness hears from the replica. */
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Where the checkpoints come from, and where the anchors go. */
  interface Office {
    @Nullable Committed latest();

    /** Whether a client waits for an anchor that this courier should fetch now. */
    boolean isUrgent(int witness);

    /** It may keep the courier for a moment, if a majority does without this witness. */
    void anchored(int witness, Committed what, Ruling ruling);

    /** The round that waits for this witness's signature, if there is one. */
    @Nullable Cosigning toCosign(int witness);
  }

  /**
   * The witness's last word.
   *
   * @param verdict on the last checkpoint; null if it has seen none of this replica
   */
  record Heard(WitnessStatus status, Ruling.@Nullable Verdict verdict) {}

  private final int index;
  private final String address;
  private final Office office;
  private final Thread thread;
  private volatile @Nullable Heard heard;
  private volatile @Nullable WitnessLink link;
  private volatile @Nullable Committed sent;
  private volatile boolean closed;

  // These belong to the thread.
  private byte[] statement = new byte[0];
  private String trouble = "";

  Courier(int index, String address, Office office) {
    this.index = index;
    this.address = address;
    this.office = office;
    thread = new Thread(this::run, "securekeeper-witness-" + (index + 1));
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Only if it has something to carry, since a thread that wakes for nothing is costly. */
  void wake() {
    if (closed || hasWork()) {
      LockSupport.unpark(thread);
    }
  }

  /** Null while the witness does not answer. */
  @Nullable Heard heard() {
    return heard;
  }

  private void run() {
    while (!closed) {
      try (WitnessLink opened = new WitnessLink(address)) {
        link = opened;
        heard = new Heard(opened.status(), null);
        sent = null;
        say("");
        while (!closed) {
          Cosigning round = office.toCosign(index); // before the witness is brought that far
          exchange(opened);
          if (round != null) {
            round.answered(index, opened.cosign(round.size, round.mandate));
          }
          pause(IDLE_NANOS, this::hasWork);
        }
      } catch (IOException e) {
        heard = null;
        say(closed ? "" : String.valueOf(e.getMessage()));
        pause(RETRY_NANOS, () -> false);
      }
    }
  }

  private void say(String now) {
    if (!now.equals(trouble) && !closed) {
      trouble = now;
      LOG.warn("The witness at {} {}", address, now.isEmpty() ? "answers again" : "fails: " + now);
    }
  }

  /** A checkpoint that was turned down is tried again later, and a newer one at once. */
  @SuppressWarnings("ReferenceEquality") // each checkpoint is one object
  private boolean hasWork() {
    return (office.latest() != sent && office.isUrgent(index)) || office.toCosign(index) != null;
  }

  private void pause(long nanos, BooleanSupplier enough) {
    long deadline = System.nanoTime() + nanos;
    while (!closed && !enough.getAsBoolean() && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void exchange(WitnessLink to) throws IOException {
    Heard before = Objects.requireNonNull(heard);
    Committed next = office.latest();
    if (next == null || (next == sent && before.verdict == Ruling.Verdict.ANCHORED)) {
      heard = new Heard(to.status(), before.verdict);
      return;
    }
    sent = next;
    Ruling ruling = to.submit(submission(next, before));
    heard = new Heard(ruling.status(), ruling.verdict());
    if (ruling.verdict() == Ruling.Verdict.ANCHORED) {
      statement = ruling.statement();
      office.anchored(index, next, ruling);
    }
  }

  /** Statements go along only if the witness may lack something, or may have lost something. */
  private Submission submission(Committed next, Heard before) {
    long has = before.status.checkpoint().size();
    Backlog.Digests digests = next.backlog().between(has, next.checkpoint().size());
    List<byte[]> statements = new ArrayList<>();
    if (before.verdict != Ruling.Verdict.ANCHORED || has < digests.from()) {
      statements.addAll(next.backlog().proof().statements());
      statements.add(statement);
    }
    return new Submission(next.checkpoint(), next.applied().witnessMac(), digests, statements);
  }

  void close() {
    closed = true;
    wake();
    WitnessLink open = link;
    if (open != null) {
      open.close();
    }
  }
}
