package org.securekeeper.host.internal.connection;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.host.internal.verified.AnchorSet;
import org.securekeeper.host.internal.verified.Witnesses;

/**
 * One client's replies in a verified deployment, until the witnesses have anchored what they show.
 * They keep their order, and leave with their vouchers in front. Any thread may add to it.
 */
public final class HeldReplies implements Witnesses.Waiter {
  /** The connection that the replies are for. */
  public interface Client {
    /** Stops taking the client's requests. */
    void hold();

    void release();

    void reconsiderUnsent();

    /** Closes the connection, whose client will try again. */
    void abandon(String why);

    int getSessionTimeout();
  }

  /** A place in the order of the replies. It is taken by a reply, or by something to run. */
  public static final class Held {
    /** It starts with its length. */
    private ByteBuffer @Nullable [] reply;

    private @Nullable Voucher voucher;
    private final @Nullable Runnable then;
    private final long since = System.nanoTime();

    private Held(
        ByteBuffer @Nullable [] reply, @Nullable Voucher voucher, @Nullable Runnable then) {
      this.reply = reply;
      this.voucher = voucher;
      this.then = then;
    }

    private boolean isEmpty() {
      return reply == null && then == null;
    }
  }

  /** What an empty place counts for, so that a client has only a few of them. */
  private static final int EMPTY_SIZE = Limits.UNSENT_BYTES / 16;

  private final Witnesses witnesses;
  private final ReplyQueue queue;
  private final Client client;
  private final Deque<Held> held = new ArrayDeque<>();
  private volatile long size; // written under the lock
  private volatile boolean full;

  public HeldReplies(Witnesses witnesses, ReplyQueue queue, Client client) {
    this.witnesses = witnesses;
    this.queue = queue;
    this.client = client;
  }

  /** Returns whether the reply has to wait. The caller then hurries the witnesses. */
  public synchronized boolean add(ByteBuffer[] reply, @Nullable Voucher voucher) {
    AnchorSet anchors = witnesses.anchors();
    if (held.isEmpty() && (voucher == null || anchors.reach(voucher))) {
      queue.add(withVoucher(reply, voucher, anchors));
      return false;
    }
    held.add(new Held(reply, voucher, null));
    grow(reply[0].getInt(0));
    witnesses.await(this, voucher == null ? 0 : voucher.from());
    if (held.size() == 1 && voucher != null && witnesses.anchors().reach(voucher)) {
      reconsider(); // the anchors came just too early to be announced here
    }
    return true;
  }

  private synchronized void grow(int bytes) {
    size += bytes;
    client.reconsiderUnsent();
    if (size > Limits.UNSENT_BYTES) {
      full = true;
      client.hold();
    }
  }

  /** Keeps the place of a reply that takes a while. Later ones wait until it is filled. */
  public synchronized Held reserve() {
    Held place = new Held(null, null, null);
    held.add(place);
    grow(EMPTY_SIZE);
    return place;
  }

  /** The caller then hurries the witnesses. */
  public synchronized void fill(Held place, ByteBuffer[] reply, @Nullable Voucher voucher) {
    if (held.contains(place)) {
      place.reply = reply;
      place.voucher = voucher;
      grow(reply[0].getInt(0) - EMPTY_SIZE);
      witnesses.await(this, voucher == null ? 0 : voucher.from());
      reconsider();
    }
  }

  /** Runs {@code next} once the replies so far have left. */
  public synchronized void then(Runnable next) {
    if (held.isEmpty()) {
      next.run();
    } else {
      held.add(new Held(null, null, next));
    }
  }

  /** The bytes that wait. */
  public long size() {
    return size;
  }

  /** Whether so much waits that the client's requests must wait too. */
  public boolean isFull() {
    return full;
  }

  @Override
  public synchronized void reconsider() {
    AnchorSet anchors = witnesses.anchors();
    queue.cork();
    try {
      while (!held.isEmpty() && isDue(held.getFirst(), anchors)) {
        pass(held.removeFirst(), anchors);
      }
    } finally {
      queue.uncork();
    }
    if (full && size <= Limits.UNSENT_BYTES / 2) {
      full = false;
      client.release();
    }
    if (held.isEmpty()) {
      witnesses.leave(this);
    } else if (!held.getFirst().isEmpty() && isHopeless(held.getFirst(), anchors)) {
      drop();
      client.abandon("no majority of the witnesses has anchored its reply");
    }
  }

  private static boolean isDue(Held first, AnchorSet anchors) {
    return !first.isEmpty() && (first.voucher == null || anchors.reach(first.voucher));
  }

  private boolean isHopeless(Held first, AnchorSet anchors) {
    return witnesses.isClosed()
        || !anchors.incarnation().equals(Objects.requireNonNull(first.voucher).incarnation())
        || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - first.since)
            > client.getSessionTimeout();
  }

  private synchronized void pass(Held due, AnchorSet anchors) {
    if (due.reply != null) {
      size -= due.reply[0].getInt(0);
      queue.add(withVoucher(due.reply, due.voucher, anchors));
    } else {
      Objects.requireNonNull(due.then).run();
    }
  }

  /** Call it when the connection closes. */
  public synchronized void drop() {
    held.clear();
    size = 0;
    witnesses.leave(this);
  }

  /** Replaces the first buffer, which holds only the length. */
  private static ByteBuffer[] withVoucher(
      ByteBuffer[] reply, @Nullable Voucher voucher, AnchorSet anchors) {
    int added = voucher == null ? 0 : voucher.bytes().length + anchors.bytes().length;
    ByteBuffer front = ByteBuffer.allocate(2 * Integer.BYTES + added);
    front.putInt(reply[0].getInt(0) + Integer.BYTES + added).putInt(added);
    reply[0] = (voucher == null ? front : front.put(voucher.bytes()).put(anchors.bytes())).flip();
    return reply;
  }
}
