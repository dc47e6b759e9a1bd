package org.securekeeper.owner.internal.state;

import java.util.Set;
import java.util.stream.Collectors;

/** All that tells the bundles of a shared folder apart, but for their serial and time. */
public record Edition(String charter, KeyRing keys, Set<String> revoked, Set<Long> listed) {
  public static Edition of(OwnerState state) {
    return new Edition(
        state.journal().charter().hash(),
        state.keys(),
        state.clients().revoked().stream().map(Clients.Client::keyHash).collect(Collectors.toSet()),
        state.charter().pki().revoked());
  }

  boolean revokesAllOf(Edition other) {
    return revoked.containsAll(other.revoked) && listed.containsAll(other.listed);
  }
}
