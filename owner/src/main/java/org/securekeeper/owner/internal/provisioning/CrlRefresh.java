package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;

/** Reads the owner's CRLs again, so that the next bundles have what they say now. */
public final class CrlRefresh {
  private CrlRefresh() {}

  /**
   * A CRL that cannot be read keeps its last content, and holds up no other.
   *
   * @return a sentence for each that is not up to date
   */
  public static List<String> run(StateStore store, Instant now) throws IOException {
    List<String> problems = new ArrayList<>();
    OwnerState state = store.state();
    for (CrlSource known : state.charter().pki().crls()) {
      try {
        CrlSource read = known.refreshed(new Anchors(state).all());
        state = state.withPki(state.charter().pki().with(read));
        problems.addAll(read.overdue(now));
      } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
        problems.add("A CRL stays as it was last read. " + e.getMessage());
      }
    }
    if (!state.equals(store.state())) {
      store.save(state);
    }
    return problems;
  }
}
