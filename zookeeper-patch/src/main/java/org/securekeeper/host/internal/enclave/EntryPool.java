package org.securekeeper.host.internal.enclave;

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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entry enclaves of one deployment. Each connection leases a place in one. Some enclaves are
 * kept warm: made, given their keys, and empty. The pool's lock is never held across a crossing.
 */
public final class EntryPool {
  /** Told, on any thread, that a connection has ended without a crossing of its own. */
  public interface LeaseHolder {
    void evict(Fault why);
  }

  private static final Logger LOG = LoggerFactory.getLogger(EntryPool.class);

  /** A larger bundle is not kept whole in an enclave that has one client. */
  private static final int SMALL_BUNDLE = 32 << 10;

  private final EnclaveFactory enclaves;
  private final PoolLimits limits;
  private final Executor background;
  private final Set<PooledEnclave> all = new HashSet<>();

  /** The enclaves that have a free place. Those in use come first, so that they fill up. */
  private final Deque<PooledEnclave> available = new ArrayDeque<>();

  private int clients;
  private int inUse;
  private int beingMade;
  private volatile byte[] sealed;

  private final Places places;
  private volatile boolean resting;

  public EntryPool(EnclaveFactory enclaves, PoolLimits limits, Executor background, byte[] sealed) {
    this(enclaves, limits, background, sealed, Places.ANY, false);
  }

  /** A pool that starts {@code resting} keeps no enclave warm until its first client comes. */
  public EntryPool(
      EnclaveFactory enclaves,
      PoolLimits limits,
      Executor background,
      byte[] sealed,
      Places places,
      boolean resting) {
    this.places = places;
    this.resting = resting;
    this.enclaves = enclaves;
    this.limits = limits;
    this.background = background;
    this.sealed = sealed;
    if (!resting) {
      background.execute(this::warm);
    }
  }

  /** Ends the enclaves that have no client, and keeps none warm until the next one comes. */
  public void rest() {
    List<PooledEnclave> spare;
    synchronized (this) {
      resting = true;
      spare = available.stream().filter(pooled -> pooled.holders.isEmpty()).toList();
      spare.forEach(all::remove);
      available.removeAll(spare);
    }
    spare.forEach(pooled -> pooled.enclave.close());
  }

  private int warmEnclaves() {
    return resting ? 0 : limits.warmEnclaves();
  }

  /** A place for a connection whose handshake begins. It may have to make an enclave first. */
  public EnclaveLease lease(LeaseHolder holder) throws IOException {
    places.take();
    try {
      resting = false;
      return leaseEnclave(holder);
    } catch (IOException | RuntimeException | Error e) {
      places.giveBack();
      throw e;
    }
  }

  private EnclaveLease leaseEnclave(LeaseHolder holder) throws IOException {
    while (true) {
      synchronized (this) {
        PooledEnclave pooled = available.peekFirst();
        if (pooled != null) {
          return grant(pooled, holder);
        }
      }
      if (!add(limits.maxEnclaves()) && isFull()) {
        throw new NoEnclaveException(
            "all " + limits.maxEnclaves() + " enclaves are in use (securekeeper.maxEnclaves)");
      }
    }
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
    return available.isEmpty() && all.size() >= limits.maxEnclaves();
  }

  private EnclaveLease grant(PooledEnclave pooled, LeaseHolder holder) {
    if (pooled.holders.isEmpty()) {
      inUse++;
      background.execute(this::warm);
    }
    int handle = pooled.handles.nextClearBit(0);
    pooled.handles.set(handle);
    pooled.holders.put(handle, holder);
    if (pooled.holders.size() == limits.clientsPerEnclave()) {
      available.removeFirst();
    }
    clients++;
    return new EnclaveLease(pooled, handle);
  }

  private void warm() {
    try {
      while (add(Math.min(inUse() + warmEnclaves(), limits.maxEnclaves()))) {
        LOG.debug("Made a warm enclave");
      }
    } catch (IOException e) {
      LOG.warn("Cannot make an enclave: {}", e.getMessage());
    }
  }

  /** Makes an enclave, unless there are {@code limit} already. */
  private boolean add(int limit) throws IOException {
    synchronized (this) {
      if (all.size() + beingMade >= limit) {
        return false;
      }
      beingMade++;
    }
    try {
      PooledEnclave pooled = new PooledEnclave(enclaves.empty(EnclaveKind.ENTRY));
      boolean current = false;
      while (!current) {
        byte[] loaded = pooled.loadLatest();
        synchronized (this) {
          current = loaded == sealed && all.add(pooled) && available.offerLast(pooled);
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
    List<PooledEnclave> present;
    synchronized (this) {
      sealed = newer;
      present = List.copyOf(all);
    }
    present.forEach(this::refresh);
  }

  private void refresh(PooledEnclave pooled) {
    try {
      pooled.loadLatest();
    } catch (IOException e) {
      discard(pooled, e);
    }
  }

  private void discard(PooledEnclave pooled, IOException why) {
    List<LeaseHolder> holders;
    synchronized (this) {
      holders = all.remove(pooled) ? List.copyOf(pooled.holders.values()) : List.of();
      available.remove(pooled);
    }
    holders.forEach(holder -> holder.evict(new Fault(Fault.Host.ENCLAVE_LOST, why)));
    background.execute(this::warm);
  }

  private synchronized void vacate(PooledEnclave pooled, int handle) {
    boolean wasFull = pooled.holders.size() == limits.clientsPerEnclave();
    pooled.holders.remove(handle);
    pooled.handles.clear(handle);
    clients--;
    places.giveBack();
    inUse -= pooled.holders.isEmpty() ? 1 : 0;
    if (!all.contains(pooled)) {
      return;
    }
    if (!pooled.holders.isEmpty()) {
      if (wasFull) {
        available.addFirst(pooled);
      }
      return;
    }
    available.remove(pooled);
    // Spares beyond the warm ones save making enclaves anew while clients come and go.
    if (all.size() - inUse <= 4 * warmEnclaves()) {
      available.addLast(pooled);
    } else {
      all.remove(pooled);
      background.execute(pooled.enclave::close);
    }
  }

  public synchronized int inUse() {
    return inUse;
  }

  /** With those that are warm. */
  public synchronized int enclaves() {
    return all.size();
  }

  /** How many places are leased. */
  public synchronized int clients() {
    return clients;
  }

  private synchronized @Nullable LeaseHolder holder(PooledEnclave pooled, int handle) {
    return pooled.holders.get(handle);
  }

  private final class PooledEnclave {
    final Enclave enclave;
    final BitSet handles = new BitSet();
    final Map<Integer, LeaseHolder> holders = new HashMap<>();

    // These three are under the enclave's lock.
    private byte[] loaded = new byte[0];
    private boolean narrowed;
    private boolean checksCertificate;

    PooledEnclave(Enclave enclave) {
      this.enclave = enclave;
    }

    /**
     * An enclave that cannot take the latest bundle is closed. Of a large bundle, it keeps the
     * whole only while it has a certificate to check, and otherwise what its client needs.
     */
    byte[] loadLatest() throws IOException {
      synchronized (enclave) { // so no handle changes hands between an eviction and its delivery
        byte[] latest = sealed;
        try {
          if (narrowed && (checksCertificate || latest != loaded)) { // it takes no other
            enclave.call(FrameType.LOAD, loaded, this::evictOnFailure);
            narrowed = false;
          }
          if (latest != loaded) {
            enclave.call(FrameType.LOAD, latest, this::evictOnFailure);
            loaded = latest;
          }
          if (!narrowed && !checksCertificate && isWorthNarrowing(latest)) {
            narrowed = narrow();
          }
          return latest;
        } catch (Refusal e) {
          enclave.close();
          throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
          enclave.close();
          throw new NoEnclaveException("an enclave cannot be given its bundle: " + e);
        }
      }
    }

    /** Call it when a connection has been closed, which may have been in its handshake. */
    void abandonCertificate() {
      synchronized (enclave) {
        if (checksCertificate) {
          checksCertificate = false;
          background.execute(() -> refresh(this));
        }
      }
    }

    /** The enclaves of an older release refuse, and keep the whole bundle. */
    private boolean narrow() throws EnclaveException {
      try {
        enclave.call(FrameType.NARROW, new byte[0]);
        return true;
      } catch (Refusal e) {
        LOG.debug("An enclave keeps its whole bundle: {}", e.getMessage());
        return false;
      }
    }

    private boolean isWorthNarrowing(byte[] bundle) {
      return limits.clientsPerEnclave() == 1 && bundle.length > SMALL_BUNDLE;
    }

    private void evictOnFailure(Frame frame) {
      LeaseHolder holder = holder(this, frame.handle());
      if (frame.type() == FrameType.FAILED && holder != null) {
        holder.evict(Fault.of(frame));
      }
    }
  }

  /** One client's place in an enclave. */
  public final class EnclaveLease {
    private final PooledEnclave pooled;
    private final int handle;

    /** Under the enclave's lock, since the handle may then be another client's. */
    private boolean released;

    private EnclaveLease(PooledEnclave pooled, int handle) {
      this.pooled = pooled;
      this.handle = handle;
    }

    /** As {@link Enclave#exchange}. A released lease gives no frames. */
    public ByteBuf exchange(ByteBuf frames, int expected) throws EnclaveException {
      synchronized (pooled.enclave) {
        return released ? Unpooled.EMPTY_BUFFER : pooled.enclave.exchange(frames, expected);
      }
    }

    /** Readies the enclave for the client's certificate. It can take milliseconds. */
    public void expectCertificate() {
      setChecksCertificate(true);
    }

    /** The enclave may now forget what only a handshake needs. It can take milliseconds. */
    public void endHandshake() {
      setChecksCertificate(false);
    }

    private void setChecksCertificate(boolean checks) {
      synchronized (pooled.enclave) {
        if (!released) {
          pooled.checksCertificate = checks;
          refresh(pooled);
        }
      }
    }

    public int handle() {
      return handle;
    }

    /**
     * Frees the place. If the connection is still {@code open} in the enclave, this has the enclave
     * wipe it, and returns its last TLS records.
     */
    public byte[] release(boolean open) {
      synchronized (pooled.enclave) {
        if (released) {
          return new byte[0];
        }
        released = true;
      }
      try {
        return open ? closeConnection() : new byte[0];
      } catch (EnclaveException e) {
        discard(pooled, e);
        return new byte[0];
      } finally {
        pooled.abandonCertificate();
        vacate(pooled, handle);
      }
    }

    private byte[] closeConnection() throws EnclaveException {
      ByteBuf close = ByteBufAllocator.DEFAULT.directBuffer(Frame.HEADER_SIZE);
      try {
        ByteBuf output =
            pooled.enclave.exchange(Frame.begin(close, FrameType.CLOSE, handle, 0), 64);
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
