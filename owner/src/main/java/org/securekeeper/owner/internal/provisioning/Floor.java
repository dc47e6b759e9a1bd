package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.CharterMark;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises the floor of a verified deployment to the newest key, which ends every older bundle's use.
 */
public record Floor(StateStore store, Secrets secrets) {
  private static final Logger LOG = LoggerFactory.getLogger(Floor.class);

  /** Long enough for replicas that have just got their first keys to start and elect a leader. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration RETRY = Duration.ofMillis(100);

  /**
   * Call it before a bundle leaves. A level is only a number, which another copy of the folder may
   * have used. That copy's bundles would pass this one's floor, so this one takes the next level.
   *
   * @throws BehindException if another copy has gone further still
   */
  public void claimLevel() throws IOException {
    OwnerState state = store.state();
    long reported =
        new Panel(store, secrets)
            .checkpoints().stream().map(Checkpoint::floor).reduce(0L, Math::max);
    if (reported > state.keys().newestKey()) {
      throw BehindException.ofWitnesses(reported);
    }
    boolean undelivered = state.lagging().size() == state.replicas().addresses().size();
    if (reported == state.keys().newestKey() && state.isFloorDue() && undelivered) {
      store.save(state.withNewKey());
    }
  }

  /**
   * Has the replicas commit the owner's entry, until a majority of the witnesses report it.
   *
   * @throws RefusedException if they do not within half a minute
   */
  public void raise() throws IOException, GeneralSecurityException {

    int floor = store.state().keys().newestKey();
    Panel panel = new Panel(store, secrets);
    Request.RaiseFloor order = order(floor);
    List<String> replicas = List.copyOf(store.state().replicas().addresses());
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int attempt = 0; !isReported(panel, floor); attempt++) {
      if (System.nanoTime() - deadline > 0 || replicas.isEmpty()) {
        throw new RefusedException(
            "no majority of the witnesses has reported floor %d%s"
                .formatted(floor, panel.failures().isEmpty() ? "" : " " + panel.failures()));
      }
      send(order, replicas.get(attempt % replicas.size()));
      LockSupport.parkNanos(RETRY.toNanos());
    }
    store.save(store.state().withFloorRaised());
  }

  private boolean isReported(Panel panel, int floor) {
    return panel.checkpoints().stream().filter(one -> one.floor() >= floor).count()
        >= store.state().witnessing().majority();
  }

  private Request.RaiseFloor order(int floor) throws GeneralSecurityException {
    CharterMark charter = store.state().journal().charter();
    byte[] hashes = HexFormat.of().parseHex(String.join("", charter.unentered()));
    byte[] head =
        hashes.length == 0
            ? Intent.floorHead(floor)
            : Intent.floorHead(floor, charter.number(), hashes);
    SignedIntent signed = SignedIntent.of(head, store.state(), secrets);
    return new Request.RaiseFloor(signed.intent(), signed.signature());
  }

  /** A replica's answer proves nothing, and the next attempt goes to another. */
  private void send(Request.RaiseFloor order, String replica) {
    try (Link link =
        new Link(Address.parse(replica), 5).forDeployment(store.state().deployment())) {
      link.exchange(order.encode());
    } catch (IOException e) {
      LOG.debug("{} has not taken the floor", replica, e);
    }
  }
}
