package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** Brings replicas to the owner's present state, and takes a rotation through its two phases. */
public final class Provisioner {
  /** Hears each replica's outcome. */
  public interface Report {
    void delivered(String replica, Delivery.Receipt receipt);

    void failed(String replica, String why);

    /** Heard whether or not that machine then confirms its bundle. */
    default void pinned(String replica, String machine, boolean hadAnother) {}

    /** A witness has not entered the present term. */
    default void unseeded(String witness, String why) {}

    default void floorRaised(int floor) {}

    /** Older bundles can still be used. */
    default void floorNotRaised(String why) {}
  }

  /** A replica that has just got its first keys is between listeners while it loads its data. */
  private static final Duration SECOND_PHASE_PATIENCE = Duration.ofSeconds(30);

  private static final Duration RETRY = Duration.ofMillis(200);

  private Delivery delivery;
  private final StateStore store;
  private final Report report;

  public Provisioner(Delivery delivery, Report report) {
    this.delivery = delivery;
    this.store = delivery.store();
    this.report = report;
  }

  /**
   * Gives each of {@code replicas}, which the state must know, a new bundle.
   *
   * @param onlyIfDue leave out those that have the last bundle, if that is still good
   * @param patience how long to keep trying a replica that cannot be reached
   * @return whether every one of them is up to date
   * @throws BehindException before any bundle leaves, if a replica proves the state outdated
   */
  public boolean provision(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    survey(store, delivery.secrets());
    if (replicas.containsAll(store.state().replicas().addresses())) { // so that a rotation can end
      noticeExpiries();
    }
    return bothPhases(replicas, onlyIfDue, patience);
  }

  /**
   * Asks the replicas what other copies of the folder have done. A shared folder takes that over.
   *
   * @throws BehindException if one proves the folder outdated
   */
  public static void survey(StateStore store, Secrets secrets) throws IOException {
    new Standing(store, secrets).survey();
  }

  void noticeExpiries() throws IOException {
    OwnerState state = store.state();
    OwnerState next = state.noticingExpiries(delivery.clock().instant());
    if (!next.equals(state)) {
      store.save(next);
    }
  }

  private boolean bothPhases(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    boolean seeded = seedWitnesses();
    claimLevel();
    List<String> reached = round(replicas, onlyIfDue, patience);
    boolean complete = reached.size() == replicas.size() && seeded;
    if (!reached.isEmpty() && store.state().canSwitchWrites()) {
      store.save(store.state().switchingWrites());
      complete &= round(reached, false, SECOND_PHASE_PATIENCE).size() == reached.size();
    }
    complete &= raiseFloorIfDue();
    advanceRetention();
    return complete;
  }

  void claimLevel() throws IOException {
    if (store.state().witnessing().verified()) {
      new Floor(store, delivery.secrets()).claimLevel();
    }
  }

  void advanceRetention() throws IOException {
    if (store.state().witnessing().verified()) {
      new Retention(store, delivery.secrets()).advance(delivery.clock().instant());
    }
  }

  boolean seedWitnesses() throws IOException {
    Panel panel = new Panel(store, delivery.secrets());
    boolean all = panel.seed();
    panel.failures().forEach(report::unseeded);
    return all;
  }

  /** Not before every replica has the newest key, since the floor would shut the others out. */
  boolean raiseFloorIfDue() throws IOException {
    OwnerState state = store.state();
    if (!state.isFloorDue() || state.replicas().addresses().isEmpty()) {
      return true;
    }
    try {
      if (!state.lagging().isEmpty()) {
        throw new RefusedException("it waits for " + String.join(", ", state.lagging()));
      }
      new Floor(store, delivery.secrets()).raise();
      report.floorRaised(store.state().witnessing().floor());
      return true;
    } catch (RefusedException | GeneralSecurityException e) {
      report.floorNotRaised(String.valueOf(e.getMessage()));
      return false;
    }
  }

  /**
   * Changes the payload key on every replica. If a rotation is under way, this finishes that one.
   *
   * @return whether every replica is up to date
   */
  public boolean rotate(Duration patience) throws IOException {
    delivery.standing().survey();
    if (!store.state().keys().isRotating()) {
      store.save(store.state().withNewKey());
    }
    return bothPhases(store.state().replicas().addresses(), false, patience);
  }

  /** Returns the replicas that are up to date. */
  List<String> round(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    List<String> reached = new ArrayList<>();
    for (String name : replicas) {
      Address address = Address.parse(name);
      try {
        persist(name, address, onlyIfDue, patience);
        reached.add(name);
      } catch (BehindException e) {
        throw e;
      } catch (IOException | GeneralSecurityException | AttestationException e) {
        report.failed(name, String.valueOf(e.getMessage()));
      }
    }
    return reached;
  }

  private void persist(String name, Address address, boolean onlyIfDue, Duration patience)
      throws IOException, GeneralSecurityException, AttestationException {
    Replicas.Replica replica = store.state().replicas().get(name);
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      try {
        if (!onlyIfDue || isDue(address, replica)) {
          Delivery.Receipt receipt = deliver(address, replica);
          store.save(store.state().confirming(name, receipt.confirmed()));
          report.delivered(address.toString(), receipt);
        }
        return;
      } catch (IOException e) {
        if (e instanceof RefusedException
            || e instanceof BehindException
            || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(RETRY.toNanos());
      }
    }
  }

  /**
   * A host may take a bundle and hang up. That must not hide its machine, or earn it a second try.
   */
  private Delivery.Receipt deliver(Address address, Replicas.Replica replica)
      throws IOException, GeneralSecurityException, AttestationException {
    OwnerState before = store.state();
    try {
      return delivery.deliver(address, replica);
    } finally {
      String was = before.journal().machines().get(address.toString());
      String now = store.state().journal().machines().get(address.toString());
      if (now != null && !now.equals(was)) {
        report.pinned(address.toString(), now, was != null);
      }
      if (store.state().replicas().serial() > before.replicas().serial()) {
        delivery = delivery.with(delivery.overrides().nowPinning(address.toString()));
      }
    }
  }

  private boolean isDue(Address address, Replicas.Replica replica) throws IOException {
    if (store.state().replicas().isBehind(replica, delivery.clock().instant())) {
      return true;
    }
    try (Link link = new Link(address).forDeployment(store.state().deployment())) {
      return !Arrays.equals(Sha256.of(link.status().manifest().fields()), replica.manifestHash())
          || needsPin(address, link);
    }
  }

  /** Without hardware, a replica of release 1 can be pinned only once it is upgraded. */
  private boolean needsPin(Address address, Link link) throws IOException {
    return !store.state().journal().machines().containsKey(address.toString())
        && (!store.state().charter().insecurePlatform() || link.recall() != null);
  }
}
