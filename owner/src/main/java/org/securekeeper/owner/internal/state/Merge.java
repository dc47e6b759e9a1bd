package org.securekeeper.owner.internal.state;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings an outdated state up to what another copy of its folder has done. No merge drops a key or
 * a revocation. The caller then starts a rotation, since two copies that each made "the next key"
 * made the same one.
 */
public final class Merge {
  private Merge() {}

  /**
   * With the whole state of another copy.
   *
   * @param theirRules whether its policy, settings, trust, replicas and key sets replace ours
   */
  public static OwnerState with(
      OwnerState ours, OwnerState theirs, boolean theirRules, Instant now) {
    OwnerState newer = theirRules ? theirs : ours;
    OwnerState rekeyed = hasLaterKeySets(ours, theirs) ? ours : newer;
    long serial = Math.max(ours.replicas().serial(), theirs.replicas().serial());
    long generation = Math.max(ours.replicas().generation(), theirs.replicas().generation());
    Charter rules =
        ours.lacksDecisionsOf(theirs)
            ? charter(newer.charter(), ours.charter(), theirs.charter())
            : newer.charter();
    ClientPki pki =
        newer.charter().pki().keeping(ours.charter().pki()).keeping(theirs.charter().pki());
    return new OwnerState(
        rules.trusting(rules.clientCas(), pki),
        rekeyed.serverCa(),
        new KeyRing(
            rekeyed.keys().firstKeys(),
            Math.max(ours.keys().writeKey(), theirs.keys().writeKey()),
            Math.max(ours.keys().newestKey(), theirs.keys().newestKey())),
        theirs.clients().joining(ours.clients().all()),
        new Replicas(serial, generation, newer.replicas().byAddress()),
        journal(ours, theirs, newer, serial, now),
        witnessing(ours, theirs, rekeyed));
  }

  /**
   * Whether {@code theirs} went on from where {@code ours} stands. If each has sent something of
   * its own, nothing says which is meant: a host may keep a deposit for as long as it likes.
   */
  public static boolean continues(OwnerState theirs, OwnerState ours) {
    return ours.lacksDecisionsOf(theirs)
        && !theirs.lacksDecisionsOf(ours)
        && ours.replicas().byAddress().values().stream()
            .allMatch(replica -> replica.serial() < theirs.replicas().serial());
  }

  /** Within one era, the later term has retired the witnesses of the earlier. */
  private static Witnessing witnessing(OwnerState ours, OwnerState theirs, OwnerState rekeyed) {
    long ahead = theirs.witnessing().term() - ours.witnessing().term();
    boolean sameEra = ours.keys().firstKeys().equals(theirs.keys().firstKeys());
    return (!sameEra || ahead == 0 ? rekeyed : ahead > 0 ? theirs : ours).witnessing();
  }

  private static boolean hasLaterKeySets(OwnerState ours, OwnerState theirs) {
    return ours.keys().keySet() > theirs.keys().keySet()
        && Collections.indexOfSubList(ours.keys().firstKeys(), theirs.keys().firstKeys()) == 0;
  }

  /** An enclave or platform that the other copy has stopped trusting does not come back. */
  private static Charter charter(Charter newer, Charter ours, Charter theirs) {
    Set<String> measurements = new LinkedHashSet<>(newer.measurements());
    measurements.retainAll(theirs.measurements());
    return new Charter(
        ours.owners(),
        ours.insecurePlatform() && theirs.insecurePlatform(),
        newer.clientCas(),
        measurements,
        newer.settings(),
        newer.policy());
  }

  private static Journal journal(
      OwnerState ours, OwnerState theirs, OwnerState newer, long serial, Instant now) {
    Set<String> revisions = new HashSet<>(ours.journal().revisions());
    revisions.addAll(theirs.journal().revisions());
    Map<String, String> machines = new HashMap<>();
    List.of(ours, theirs, newer).forEach(state -> machines.putAll(state.journal().machines()));
    Instant until = Collections.max(List.of(ours.lastExpiry(now), theirs.lastExpiry(now)));
    boolean newDeployment = theirs.journal().newDeployment();
    return new Journal(
        revisions,
        machines,
        serial,
        until.getEpochSecond(),
        newDeployment,
        newer.journal().expiredClients(),
        new byte[0]);
  }

  /** With as much as a manifest or a data folder tells: counts, and the hashes of revoked keys. */
  public static OwnerState with(
      OwnerState ours, long serial, int writeKey, int newestKey, List<String> revoked) {
    KeyRing keys = ours.keys();
    Replicas replicas = ours.replicas();
    Clients clients =
        ours.clients()
            .joining(
                revoked.stream()
                    .map(hash -> new Clients.Client("(unknown here)", hash, 0, true))
                    .toList());
    return new OwnerState(
        ours.charter(),
        ours.serverCa(),
        new KeyRing(
            keys.firstKeys(),
            Math.max(keys.writeKey(), writeKey),
            Math.max(keys.newestKey(), newestKey)),
        clients,
        new Replicas(
            Math.max(replicas.serial(), serial), replicas.generation(), replicas.byAddress()),
        ours.journal(),
        ours.witnessing());
  }
}
