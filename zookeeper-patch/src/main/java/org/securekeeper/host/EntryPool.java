package org.securekeeper.host;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.jni.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entry enclaves, each with seats for a number of clients. Some are kept warm: made, given
 * their keys, and empty. The pool's lock is never held across a crossing.
 */
public final class EntryPool {
  /** Told, on any thread, that a connection has ended without a crossing of its own. */
  public interface Occupant {
    void evict(String name, String why);
  }

  private static final Logger LOG = LoggerFactory.getLogger(EntryPool.class);

  private final Enclaves enclaves;
  private final Settings settings;
  private final Executor background;
  private final Set<Member> members = new HashSet<>();

  /** Members with a free seat. Those in use come first, so that they fill up. */
  private final Deque<Member> available = new ArrayDeque<>();

  /** The seats of unfinished handshakes, oldest first. */
  private final Set<Seat> onTrial = new LinkedHashSet<>();

  private int inUse;
  private int beingMade;
  private volatile byte[] sealed;

  public EntryPool(Enclaves enclaves, Settings settings, Executor background, byte[] sealed) {
    this.enclaves = enclaves;
    this.settings = settings;
    this.background = background;
    this.sealed = sealed;
    background.execute(this::warm);
  }

  public Seat take(Occupant occupant) throws IOException {
    while (true) {
      boolean crowded;
      synchronized (this) {
        Member member = available.peekFirst();
        crowded = onTrial.size() >= settings.maxHandshakes();
        if (member != null && !crowded) {
          return seat(member, occupant);
        }
      }
      if (crowded) {
        dropStalled(
            settings.maxHandshakes() + " handshakes are in progress (securekeeper.maxHandshakes)");
      } else if (!add(settings.maxEnclaves()) && isFull()) {
        dropStalled(
            "all " + settings.maxEnclaves() + " enclaves are in use (securekeeper.maxEnclaves)");
      }
    }
  }

  /** Frees the seat of the oldest handshake, or throws {@code shortage} if that has not stalled. */
  private void dropStalled(String shortage) throws IOException {
    Seat oldest;
    synchronized (this) {
      oldest = onTrial.isEmpty() ? null : onTrial.iterator().next();
      if (oldest == null
          || System.nanoTime() - oldest.taken < TimeUnit.SECONDS.toNanos(Limits.STALLED_SECONDS)) {
        throw new IOException(shortage);
      }
      onTrial.remove(oldest);
    }
    oldest.leave(true);
    oldest.occupant.evict("STALLED", "it stalled, and " + shortage);
  }

  /** An enclave that another thread is making takes milliseconds, and is worth the wait. */
  private synchronized boolean isFull() throws IOException {
    try {
      while (available.isEmpty() && beingMade > 0) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException("the server is stopping");
    }
    return available.isEmpty() && members.size() >= settings.maxEnclaves();
  }

  private Seat seat(Member member, Occupant occupant) {
    if (member.occupants.isEmpty()) {
      inUse++;
      background.execute(this::warm);
    }
    int handle = member.handles.nextClearBit(0);
    member.handles.set(handle);
    member.occupants.put(handle, occupant);
    if (member.occupants.size() == settings.clientsPerEnclave()) {
      available.removeFirst();
    }
    Seat seat = new Seat(member, handle, occupant);
    onTrial.add(seat);
    return seat;
  }

  private void warm() {
    try {
      while (add(Math.min(inUse() + settings.warmEnclaves(), settings.maxEnclaves()))) {
        LOG.debug("Made a warm enclave");
      }
    } catch (IOException e) {
      LOG.warn("Cannot make an enclave: {}", e.getMessage());
    }
  }

  /** Makes a member, unless there are {@code limit} already. */
  private boolean add(int limit) throws IOException {
    synchronized (this) {
      if (members.size() + beingMade >= limit) {
        return false;
      }
      beingMade++;
    }
    try {
      Member member = new Member(enclaves.create(Kind.ENTRY));
      boolean current = false;
      while (!current) {
        byte[] loaded = member.loadLatest();
        synchronized (this) {
          current = loaded == sealed && members.add(member) && available.offerLast(member);
        }
      }
      return true;
    } finally {
      synchronized (this) {
        beingMade--;
        notifyAll();
      }
    }
  }

  /** Puts a new bundle in force in every enclave. The connections that it revokes are evicted. */
  public void load(byte[] newer) {
    List<Member> all;
    synchronized (this) {
      sealed = newer;
      all = List.copyOf(members);
    }
    for (Member member : all) {
      try {
        member.loadLatest();
      } catch (IOException e) {
        discard(member, String.valueOf(e.getMessage()));
      }
    }
  }

  private void discard(Member member, String why) {
    List<Occupant> occupants;
    synchronized (this) {
      occupants = members.remove(member) ? List.copyOf(member.occupants.values()) : List.of();
      available.remove(member);
    }
    occupants.forEach(occupant -> occupant.evict("ENCLAVE_LOST", why));
    background.execute(this::warm);
  }

  private synchronized void vacate(Member member, int handle) {
    boolean wasFull = member.occupants.size() == settings.clientsPerEnclave();
    member.occupants.remove(handle);
    member.handles.clear(handle);
    inUse -= member.occupants.isEmpty() ? 1 : 0;
    if (!members.contains(member)) {
      return;
    }
    if (!member.occupants.isEmpty()) {
      if (wasFull) {
        available.addFirst(member);
      }
      return;
    }
    available.remove(member);
    // Spares beyond the warm ones save making enclaves anew while clients come and go.
    if (members.size() - inUse <= 4 * settings.warmEnclaves()) {
      available.addLast(member);
    } else {
      members.remove(member);
      background.execute(member.enclave::close);
    }
  }

  public synchronized int inUse() {
    return inUse;
  }

  private synchronized @Nullable Occupant occupant(Member member, int handle) {
    return member.occupants.get(handle);
  }

  private final class Member {
    final Enclave enclave;
    final BitSet handles = new BitSet();
    final Map<Integer, Occupant> occupants = new HashMap<>();
    private byte[] loaded = new byte[0];

    Member(Enclave enclave) {
      this.enclave = enclave;
    }

    /** An enclave that cannot take the latest bundle is closed. */
    byte[] loadLatest() throws IOException {
      synchronized (enclave) { // so no seat changes hands between an eviction and its delivery
        byte[] latest = sealed;
        try {
          if (latest != loaded) {
            enclave.call(Frame.LOAD, latest, this::evictOnFailure);
            loaded = latest;
          }
          return latest;
        } catch (Refusal e) {
          enclave.close();
          throw e;
        }
      }
    }

    private void evictOnFailure(Frame frame) {
      Occupant occupant = occupant(this, frame.handle());
      if (frame.type() == Frame.FAILED && occupant != null) {
        Refusal refusal = Refusal.of(frame);
        occupant.evict(refusal.name(), String.valueOf(refusal.getMessage()));
      }
    }
  }

  /** One client's place in an enclave. */
  public final class Seat {
    private final Member member;
    private final int handle;
    private final Occupant occupant;
    private final long taken = System.nanoTime();
    private boolean left; // under the enclave's lock, since the handle may then be another client's

    private Seat(Member member, int handle, Occupant occupant) {
      this.member = member;
      this.handle = handle;
      this.occupant = occupant;
    }

    Enclave enclave() {
      return member.enclave;
    }

    /** As {@link Enclave#exchange}. A seat that has been left gives no frames. */
    public ByteBuf exchange(ByteBuf frames, int expected) throws EnclaveException {
      synchronized (member.enclave) {
        return left ? Unpooled.EMPTY_BUFFER : member.enclave.exchange(frames, expected);
      }
    }

    /** The handshake is over, so no newcomer can have this seat. False if one has just got it. */
    public boolean keep() {
      synchronized (EntryPool.this) {
        return onTrial.remove(this);
      }
    }

    public int handle() {
      return handle;
    }

    /**
     * Frees the seat. If the connection is still {@code open} in the enclave, this has the enclave
     * wipe it, and returns its last TLS records.
     */
    public byte[] leave(boolean open) {
      keep();
      synchronized (member.enclave) {
        if (left) {
          return new byte[0];
        }
        left = true;
      }
      try {
        return open ? closeConnection() : new byte[0];
      } catch (EnclaveException e) {
        discard(member, String.valueOf(e.getMessage()));
        return new byte[0];
      } finally {
        vacate(member, handle);
      }
    }

    private byte[] closeConnection() throws EnclaveException {
      ByteBuf close = ByteBufAllocator.DEFAULT.directBuffer(Frame.HEADER_SIZE);
      try {
        ByteBuf output = member.enclave.exchange(Frame.begin(close, Frame.CLOSE, handle, 0), 64);
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        Frame.readAll(output)
            .forEach(frame -> records.writeBytes(ByteBufUtil.getBytes(frame.body())));
        output.release();
        return records.toByteArray();
      } finally {
        close.release();
      }
    }
  }
}
