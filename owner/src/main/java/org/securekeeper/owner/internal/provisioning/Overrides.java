package org.securekeeper.owner.internal.provisioning;

import java.util.Set;
import java.util.stream.Collectors;

/**
 * The checks that the owner has waived for one run.
 *
 * @param ignoreClock whether to go on though a replica's clock disagrees
 * @param replaced the HOST:PORT of each replica that may be on another machine than before
 */
public record Overrides(boolean ignoreClock, Set<String> replaced) {
  public static final Overrides NONE = new Overrides(false, Set.of());

  Overrides nowPinning(String address) {
    return new Overrides(
        ignoreClock,
        replaced.stream().filter(other -> !other.equals(address)).collect(Collectors.toSet()));
  }
}
