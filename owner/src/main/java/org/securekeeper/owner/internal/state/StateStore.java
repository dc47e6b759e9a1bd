package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.util.Optional;

/** Keeps the owner's state for one user at a time. */
public interface StateStore {
  /** The state that was saved last. */
  OwnerState state();

  /** Makes {@code next} the state, durably. If this fails, nothing may be sent under it. */
  void save(OwnerState next) throws IOException;

  /** What the members have decided. Empty if the folder has one owner. */
  default Optional<Decisions> decisions() {
    return Optional.empty();
  }
}
