package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.provisioning.CrlRefresh;
import org.securekeeper.owner.internal.state.CompanyRoot;
import org.securekeeper.owner.internal.state.StateStore;

/** What provisioning does for a company's PKI. A warning that goes on is printed once. */
final class PkiUpkeep {
  private final Duration interval;
  private long due = System.nanoTime();
  private List<String> printed = List.of();
  private List<String> followed = List.of();
  private boolean fresh = true;

  PkiUpkeep(Duration interval) {
    this.interval = interval;
  }

  /** Reads the CRLs, and checks the server CA's chain. Returns false if a CRL is out of date. */
  boolean runIfDue(StateStore store, Secrets secrets) throws IOException, GeneralSecurityException {
    List<String> locations = store.state().charter().pki().locations();
    if (System.nanoTime() - due < 0 && followed.containsAll(locations)) {
      return fresh;
    }
    followed = locations;
    due = System.nanoTime() + interval.toNanos();
    List<String> stale = CrlRefresh.run(store, Instant.now());
    List<String> all = new ArrayList<>(stale);
    all.addAll(new CompanyRoot(store.state(), secrets).warnings(Instant.now()));
    for (String warning : all) {
      if (!printed.contains(warning)) {
        Warnings.print(warning);
      }
    }
    printed = all;
    fresh = stale.isEmpty();
    return fresh;
  }
}
