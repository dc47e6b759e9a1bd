package org.securekeeper.owner;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Images;

/** Brings replicas to the owner's present state, and takes a rotation through its two phases. */
public final class Provisioner {
  /** Hears each replica's outcome. */
  public interface Report {
    void delivered(String replica, Delivery.Receipt receipt);

    void failed(String replica, String why);
  }

  /** A replica that has just got its first keys is between listeners while it loads its data. */
  private static final Duration SECOND_PHASE_PATIENCE = Duration.ofSeconds(30);

  private static final Duration RETRY = Duration.ofMillis(200);

  private final Delivery delivery;
  private final State state;
  private final Report report;

  public Provisioner(Delivery delivery, Report report) {
    this.delivery = delivery;
    this.state = delivery.owner().state();
    this.report = report;
  }

  /**
   * Gives each of {@code replicas}, which the state must know, a new bundle.
   *
   * @param onlyIfDue leave out those that have the last bundle, if that is still good
   * @param patience how long to keep trying a replica that cannot be reached
   * @return whether every one of them is up to date
   */
  public boolean provision(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    List<String> reached = round(replicas, onlyIfDue, patience);
    boolean complete = reached.size() == replicas.size();
    if (state.writeKey < state.newestKey && !reached.isEmpty() && lagging().isEmpty()) {
      state.writeKey = state.newestKey;
      state.generation++;
      delivery.owner().save();
      complete &= round(reached, false, SECOND_PHASE_PATIENCE).size() == reached.size();
    }
    return complete;
  }

  /** The replicas that a rotation waits for. */
  public List<String> lagging() {
    return state.replicas.entrySet().stream()
        .filter(replica -> replica.getValue().newestKey < state.newestKey)
        .map(replica -> replica.getKey())
        .toList();
  }

  private List<String> round(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    List<String> reached = new ArrayList<>();
    for (String name : replicas) {
      Address address = Address.parse(name);
      try {
        persist(address, Objects.requireNonNull(state.replicas.get(name)), onlyIfDue, patience);
        reached.add(name);
      } catch (IOException | GeneralSecurityException | AttestationException e) {
        report.failed(name, String.valueOf(e.getMessage()));
      }
    }
    return reached;
  }

  private void persist(Address address, State.Replica replica, boolean onlyIfDue, Duration patience)
      throws IOException, GeneralSecurityException, AttestationException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      try {
        if (!onlyIfDue || isDue(address, replica)) {
          report.delivered(address.toString(), delivery.deliver(address, replica));
        }
        return;
      } catch (IOException e) {
        if (e instanceof Link.Refused || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(RETRY.toNanos());
      }
    }
  }

  private boolean isDue(Address address, State.Replica replica) throws IOException {
    if (replica.generation != state.generation
        || delivery.clock().instant().getEpochSecond() >= replica.renewAt) {
      return true;
    }
    try (Link link = new Link(address)) {
      return !Arrays.equals(Images.sha256(link.ask(4, Wire.STATUS).get(0)), replica.manifestHash);
    }
  }
}
