package org.securekeeper.host.internal.verified;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.protocol.internal.Manifest;

/**
 * Gives each server of a process a history of its own. Only a program that embeds ZooKeeper has
 * several, side by side or one after another.
 */
public final class Histories {
  private final EnclaveFactory enclaves;
  private final Set<VerifiedHistory> open = new HashSet<>();
  private final boolean resting;
  private Supplier<VerifiedHistory> maker;
  private volatile VerifiedHistory latest;
  private boolean latestIsTaken;

  /** The arguments are those of a {@link VerifiedHistory}. */
  public Histories(
      EnclaveFactory enclaves, byte[] sealed, Manifest manifest, Roster roster, boolean resting) {
    this.enclaves = enclaves;
    this.resting = resting;
    maker = () -> new VerifiedHistory(enclaves, sealed, manifest, roster, resting);
    latest = maker.get();
    open.add(latest);
  }

  /** As {@link VerifiedHistory#load}, for each server that runs and each that will. */
  public synchronized void load(byte[] sealed, Manifest manifest, Roster roster) {
    maker = () -> new VerifiedHistory(enclaves, sealed, manifest, roster, resting);
    open.forEach(history -> history.load(sealed, manifest, roster));
  }

  /** The one that the owner deals with. */
  public VerifiedHistory latest() {
    return latest;
  }

  /** For a server that is about to load its data. Give it back when that server has stopped. */
  public synchronized VerifiedHistory take() {
    if (latestIsTaken) {
      latest = maker.get();
      open.add(latest);
    }
    latestIsTaken = true;
    return latest;
  }

  /** Ends its ledger and its threads. */
  public synchronized void giveBack(VerifiedHistory history) {
    open.remove(history);
    history.close();
  }
}
