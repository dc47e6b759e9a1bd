package org.securekeeper.host;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;

/** The entry enclaves, each with places for a number of clients. */
@Deprecated
public final class EntryPool {
  /** Told that a connection has ended without a crossing of its own. */
  public interface Occupant {
    void evict(String name, String why);
  }

  private final org.securekeeper.host.internal.enclave.EntryPool target;

  public EntryPool(Enclaves enclaves, Settings settings, Executor background, byte[] sealed) {
    target =
        new org.securekeeper.host.internal.enclave.EntryPool(
            new EnclaveFactory(enclaves), settings.pool(), background, sealed);
  }

  public Seat take(Occupant occupant) throws IOException {
    var lease = target.lease(why -> occupant.evict(why.kind().name(), why.message()));
    lease.expectCertificate();
    return new Seat(lease);
  }

  public void load(byte[] newer) {
    target.load(newer);
  }

  public int inUse() {
    return target.inUse();
  }

  /** One client's place in an enclave. */
  @SuppressWarnings("ClassCanBeStatic") // release 1 had it so
  public final class Seat {
    private final org.securekeeper.host.internal.enclave.EntryPool.EnclaveLease lease;
    private final AtomicBoolean handshaking = new AtomicBoolean(true);

    private Seat(org.securekeeper.host.internal.enclave.EntryPool.EnclaveLease lease) {
      this.lease = lease;
    }

    public ByteBuf exchange(ByteBuf frames, int expected) throws EnclaveException {
      return lease.exchange(frames, expected);
    }

    public boolean keep() {
      lease.endHandshake();
      return handshaking.getAndSet(false);
    }

    public int handle() {
      return lease.handle();
    }

    public byte[] leave(boolean open) {
      handshaking.set(false);
      return lease.release(open);
    }
  }
}
