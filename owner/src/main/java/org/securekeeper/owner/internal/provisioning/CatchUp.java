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
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.Merge;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Works out what an outdated owner's folder has missed, from what the replicas hold. It changes
 * only its own copy of the state.
 */
public final class CatchUp implements StateStore {
  /** Whose policy, settings, trust and replicas count where two copies differ. */
  public enum Rules {
    /** Those of a deposit that went on from this folder. With any other, the two have diverged. */
    NEWER,
    OWN,
    THEIRS
  }

  /** How far a host's bare word may move the counts. Beyond that it could exhaust them. */
  private static final long SERIALS_MAX = 1L << 32;

  private static final int KEYS_MAX = 1000;
  private static final int REVOCATIONS_MAX = 1000;

  private final Standing standing;
  private final Rules rules;
  private final @Nullable Decisions decisions;
  private final Set<String> named = new LinkedHashSet<>();
  private final Set<String> asked = new LinkedHashSet<>();
  private final Map<String, Sighting> seen = new LinkedHashMap<>();
  private OwnerState state;
  private boolean changed;
  private boolean diverged;

  /** Of a folder with one owner. */
  public CatchUp(OwnerState outdated, Secrets secrets, Rules rules) {
    this(outdated, secrets, rules, null);
  }

  /** {@code decisions} are a shared folder's, and leave no rules to choose. */
  public CatchUp(OwnerState outdated, Secrets secrets, Rules rules, @Nullable Decisions decisions) {
    this.decisions = decisions;
    this.rules = rules;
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
      Map<String, Sighting> answers = Sighting.ofAll(unasked, state.deployment());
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
      standing.stateIn(deposit).ifPresent(newer::add);
    }
    newer.sort(Comparator.comparingLong(theirs -> theirs.replicas().serial()));
    for (OwnerState theirs : newer) {
      if (theirs.isShared() && decisions == null) {
        throw new BadInputException(
            "A newer copy of this folder has been shared. Only that copy, and its members, can go on.");
      } else if (state.hasMissed(theirs) && decisions != null) {
        save(decisions.joining(state, theirs, "a replica's deposit"));
      } else if (state.hasMissed(theirs)) {
        boolean news = state.lacksDecisionsOf(theirs);
        boolean theirRules =
            rules == Rules.NEWER ? Merge.continues(theirs, state) : news && rules == Rules.THEIRS;
        diverged |= news && !theirRules && rules == Rules.NEWER;
        save(Merge.with(state, theirs, theirRules, now));
      }
    }
  }

  /** The replicas that claim a newer bundle than any deposit proves, as those of release 1 do. */
  public List<String> unproven() {
    return seen.keySet().stream().filter(address -> standing.isAhead(manifestOf(address))).toList();
  }

  /**
   * Takes the serial, keys and revocations of the {@link #unproven} replicas at their word. One
   * that claims a rekey, or more than an owner makes, stays unproven and stops no other.
   */
  public void fromManifests() {
    for (String address : unproven()) {
      Manifest claim = manifestOf(address);
      if (claim.ownership().keySet() <= state.keys().keySet()
          && claim.serial() <= state.replicas().serial() + SERIALS_MAX
          && claim.newestKey() <= state.keys().newestKey() + KEYS_MAX
          && claim.revokedKeys().size() <= state.clients().all().size() + REVOCATIONS_MAX) {
        save(
            Merge.with(
                state, claim.serial(), claim.writeKey(), claim.newestKey(), claim.revokedKeys()));
      }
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

  /** Whether each copy had sent decisions of its own, so that the owner must choose the rules. */
  public boolean hasDiverged() {
    return diverged;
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
