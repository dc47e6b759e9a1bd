package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.Merge;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * Works out what an outdated owner's folder has missed, from what the replicas hold. It changes
 * only its own copy of the state.
 */
public final class CatchUp implements StateStore {
  /** How far a host's bare word may move the counts. Beyond that it could exhaust them. */
  private static final long SERIALS_MAX = 1L << 32;

  private static final int KEYS_MAX = 1000;

  private final Standing standing;
  private final Set<String> named = new LinkedHashSet<>();
  private final Set<String> asked = new LinkedHashSet<>();
  private final Map<String, Sighting> seen = new LinkedHashMap<>();
  private final List<OwnerState> overruled = new ArrayList<>();
  private OwnerState state;
  private boolean changed;

  public CatchUp(OwnerState outdated, Secrets secrets) {
    state = outdated;
    standing = new Standing(this, secrets);
  }

  /** Merges the deposits of the known replicas, of {@code others}, and of any that those name. */
  public void fromDeposits(Collection<String> others, Instant now) throws IOException {
    List<byte[]> deposits = new ArrayList<>(List.of(state.journal().ahead()));
    named.addAll(others);
    Set<String> unasked = new LinkedHashSet<>(others);
    unasked.addAll(state.replicas().addresses());
    do {
      Map<String, Sighting> answers = Sighting.ofAll(unasked);
      asked.addAll(unasked);
      seen.putAll(answers);
      answers.values().forEach(answer -> deposits.add(answer.deposit()));
      merge(deposits, now);
      deposits.clear();
      unasked = new LinkedHashSet<>(state.replicas().addresses());
      unasked.removeAll(asked);
    } while (!unasked.isEmpty());
    if (state.journal().isBehind()) { // a crash came between the two files of an earlier catch-up
      save(state.behind(new byte[0]));
    }
  }

  private void merge(List<byte[]> deposits, Instant now) throws IOException {
    List<OwnerState> newer = new ArrayList<>();
    for (byte[] deposit : deposits) {
      standing.newerStateIn(deposit).ifPresent(newer::add);
    }
    newer.sort(Comparator.comparingLong(theirs -> theirs.replicas().serial()));
    for (OwnerState theirs : newer) {
      if (state.isBehind(theirs)) {
        if (!Merge.prevails(theirs, state)) {
          overruled.add(theirs);
        }
        save(Merge.with(state, theirs, now));
      }
    }
  }

  /** The replicas that claim a newer bundle than any deposit proves, as those of release 1 do. */
  public List<String> unproven() {
    return seen.keySet().stream().filter(address -> standing.isAhead(manifestOf(address))).toList();
  }

  /** Takes the serial, keys and revocations of the {@link #unproven} replicas at their word. */
  public void fromManifests() throws IOException {
    for (String address : unproven()) {
      Manifest claim = manifestOf(address);
      if (claim.ownership().keySet() > state.keys().keySet()) {
        throw new RefusedException(
            address
                + " claims a rekey, which its word cannot prove. Name a copy of its data with --from.");
      }
      if (claim.serial() > state.replicas().serial() + SERIALS_MAX
          || claim.newestKey() > state.keys().newestKey() + KEYS_MAX) {
        throw new RefusedException(
            address + " claims more bundles or keys than an owner makes. Do not trust that host.");
      }
      save(
          Merge.with(
              state, claim.serial(), claim.writeKey(), claim.newestKey(), claim.revokedKeys()));
    }
  }

  private Manifest manifestOf(String address) {
    return Objects.requireNonNull(seen.get(address)).manifest();
  }

  /** The replicas that did not answer, and may know of something newer still. */
  public List<String> silent() {
    return asked.stream()
        .filter(
            at ->
                !seen.containsKey(at)
                    && (named.contains(at) || state.replicas().addresses().contains(at)))
        .toList();
  }

  /** Whether another copy had another policy or other settings, and this folder's were kept. */
  public boolean keptOwnRules() {
    return overruled.stream().anyMatch(theirs -> !theirs.charter().hasRulesOf(state.charter()));
  }

  /** Whether the folder has missed anything. */
  public boolean hasChanged() {
    return changed;
  }

  @Override
  public OwnerState state() {
    return state;
  }

  @Override
  public void save(OwnerState next) {
    state = next;
    changed = true;
  }
}
