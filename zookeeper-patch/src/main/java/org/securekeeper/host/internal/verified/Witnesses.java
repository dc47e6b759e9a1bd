package org.securekeeper.host.internal.verified;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Stamp;
import org.securekeeper.history.internal.ledger.Applied;
import org.securekeeper.history.internal.ledger.Backlog;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.history.internal.witness.Ruling;

/** One term's witnesses as a replica deals with them, and the replies that wait for them. */
public final class Witnesses {
  /** Has replies that cannot leave yet. */
  public interface Waiter {
    /** Called whenever there are new anchors, and at least once a second. */
    void reconsider();
  }

  /** How often a courier that stands by looks whether it is needed. */
  private static final int STAND_BY_MILLIS = 5;

  /** So many times, and then it brings its witness up to date. */
  private static final int STAND_BY_LOOKS = 10;

  private final Roster roster;
  private final Semaphore spareCouriers;
  private final List<Courier> couriers = new ArrayList<>();
  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicLong wanted = new AtomicLong();

  /** What was wanted at the last {@link #hurry}. So a batch of writes shares one checkpoint. */
  private final AtomicLong urgent = new AtomicLong();

  private final byte[][] statements; // that go with the anchors; under this object's lock
  private volatile AnchorSet anchors;
  private volatile @Nullable Committed latest;
  private volatile @Nullable Cosigning round;
  private volatile boolean closed;

  Witnesses(Roster roster) {
    this.roster = roster;
    int count = roster.witnesses().size();
    spareCouriers = new Semaphore(count - roster.majority());
    statements = new byte[count][];
    anchors = AnchorSet.none(new UUID(0, 0), count);
    for (int i = 0; i < count; i++) {
      couriers.add(new Courier(i, roster.witnesses().get(i), new Office()));
    }
  }

  Witnesses started() {
    couriers.forEach(Courier::start);
    return this;
  }

  Roster roster() {
    return roster;
  }

  /** What each has said last, in their order. One that does not answer is null. */
  List<Courier.@Nullable Heard> heard() {
    return couriers.stream().<Courier.@Nullable Heard>map(Courier::heard).toList();
  }

  public AnchorSet anchors() {
    return anchors;
  }

  /** Whether the owner has named other witnesses since. */
  public boolean isClosed() {
    return closed;
  }

  /** For the one thread that applies transactions. */
  @SuppressWarnings("ReferenceEquality")
  void committed(Applied applied, Backlog backlog) {
    Committed before = latest;
    if (before == null || before.applied() != applied) {
      UUID incarnation = applied.checkpoint().incarnation();
      if (!incarnation.equals(anchors.incarnation())) {
        begin(incarnation);
      }
      latest = new Committed(applied, backlog);
    }
  }

  private synchronized void begin(UUID incarnation) {
    anchors = AnchorSet.none(incarnation, couriers.size());
    wanted.set(0);
    urgent.set(0);
  }

  /** Until {@link #leave}, it hears of new anchors. The caller then calls {@link #hurry}. */
  public void await(Waiter waiter, long point) {
    waiters.add(waiter);
    want(point);
  }

  public void leave(Waiter waiter) {
    waiters.remove(waiter);
  }

  void want(long point) {
    wanted.accumulateAndGet(point, Math::max);
  }

  /** Sends the latest checkpoint, if anybody waits for it. */
  public void hurry() {
    long point = wanted.get();
    if (point > anchors.size()) {
      urgent.accumulateAndGet(point, Math::max);
      couriers.forEach(Courier::wake);
    }
  }

  /** How many entries are known to be committed. */
  long committedSize() {
    Committed now = latest;
    return now == null ? 0 : now.checkpoint().size();
  }

  /** Null unless a majority sign the checkpoint of that size. One thread at a time may call it. */
  @Nullable Stamp cosign(long size, byte[] mandate) throws InterruptedException {
    Cosigning asked = new Cosigning(size, mandate);
    long reachable = heard().stream().filter(Objects::nonNull).count();
    round = asked;
    try {
      couriers.forEach(Courier::wake);
      return asked.await(roster.majority(), reachable);
    } finally {
      round = null;
    }
  }

  private @Nullable Cosigning roundFor(int witness) {
    Cosigning now = round;
    return now != null && now.awaits(witness) ? now : null;
  }

  void remindWaiters() {
    waiters.forEach(Waiter::reconsider);
  }

  /** Returns whether a majority now has more. */
  private synchronized boolean note(int witness, Committed what, Ruling ruling) {
    AnchorSet before = anchors;
    Checkpoint checkpoint = what.checkpoint();
    if (!checkpoint.incarnation().equals(before.incarnation())) {
      return false;
    }
    AnchorSet now = before.with(witness, checkpoint.size(), ruling.anchor());
    anchors = now;
    statements[witness] = ruling.statement();
    if (now.size() == before.size()) {
      return false;
    }
    List<byte[]> proof = new ArrayList<>();
    for (int i = 0; i < statements.length; i++) {
      if (now.sizeAt(i) >= now.size()) {
        proof.add(statements[i]);
      }
    }
    what.backlog().prove(new Backlog.Proof(now.size(), proof));
    return true;
  }

  /** Leaves the work to the other couriers for a while, unless a reply waits from look to look. */
  private void standBy(int witness) {
    try {
      long due = 0;
      for (int look = 0;
          look < STAND_BY_LOOKS && due <= anchors.size() && roundFor(witness) == null;
          look++) {
        due = wanted.get();
        TimeUnit.MILLISECONDS.sleep(STAND_BY_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void close() {
    closed = true;
    couriers.forEach(Courier::close);
    remindWaiters();
  }

  private final class Office implements Courier.Office {
    @Override
    public @Nullable Committed latest() {
      return latest;
    }

    @Override
    public boolean isUrgent(int witness) {
      AnchorSet now = anchors;
      return urgent.get() > Math.max(now.size(), now.sizeAt(witness));
    }

    @Override
    public void anchored(int witness, Committed what, Ruling ruling) {
      boolean needless = what.checkpoint().size() <= anchors.size();
      if (note(witness, what, ruling)) {
        remindWaiters();
      } else if (needless && spareCouriers.tryAcquire()) {
        standBy(witness);
        spareCouriers.release();
      }
    }

    @Override
    public @Nullable Cosigning toCosign(int witness) {
      return roundFor(witness);
    }
  }
}
