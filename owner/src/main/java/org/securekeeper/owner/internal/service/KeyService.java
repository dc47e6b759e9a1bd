package org.securekeeper.owner.internal.service;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.provisioning.Chores;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Patrol;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a key service does while it is unsealed. It needs no leader: several can work side by side,
 * since each takes over what the others have done before it sends anything.
 *
 * <p>One thread makes the {@linkplain #round rounds}, and another does the {@linkplain #chores
 * chores}, so that no replica waits for a witness or a CRL. No failure ends either, since it would
 * take members to unseal the service again.
 */
public final class KeyService {
  private static final Logger LOG = LoggerFactory.getLogger(KeyService.class);

  /** Further chores that need the secrets. */
  public interface Upkeep {
    /** Returns false for as long as a CRL is out of date. */
    boolean run(StateStore store, Secrets secrets) throws IOException, GeneralSecurityException;
  }

  private interface Visit {
    void in(JointStore store) throws IOException, GeneralSecurityException;
  }

  private final Vault vault;
  private final Patrol patrol;
  private final Chores chores;
  private final Overrides overrides;
  private final Upkeep upkeep;

  /** The folder's own lock keeps out other processes, but not the other thread. */
  private final ReentrantLock folder = new ReentrantLock(true);

  /** What the last round has warned of. A warning that goes on is logged once. */
  private Set<String> warned = Set.of();

  private String lastUndone = "";

  /** The last proof of a newer charter. It holds even when no replica shows it any more. */
  private @Nullable BehindException awaited;

  /** As the last round has left it; null if that has failed. */
  private volatile @Nullable OwnerState latest;

  /** Both threads use {@code report}. */
  public KeyService(Vault vault, Provisioner.Report report, Overrides overrides, Upkeep upkeep) {
    this.vault = vault;
    this.patrol = new Patrol(report);
    this.chores = new Chores(report);
    this.overrides = overrides;
    this.upkeep = upkeep;
  }

  /** Applies a proposal that has passed, and sees to the replicas. */
  public void round() {
    Set<String> warnings = new LinkedHashSet<>();
    String failure = "";
    try {
      vault.refresh();
      vault.sealIfDismissed();
      vault.ifUnsealed(held -> visit(held, store -> patrol(store, held, warnings)));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      if (e instanceof BehindException behind && behind.charter().number() > 0) {
        awaited = behind;
      }
      latest = null;
      failure = describe(e);
      warnings.add("It provisions nothing. " + failure);
    }
    warnings.stream().filter(one -> !warned.contains(one)).forEach(one -> LOG.warn("{}", one));
    warned = warnings;
    vault.ended(failure); // last, so that the log has the cause of whatever a probe reports
  }

  private static String describe(Exception e) {
    return e instanceof FileSystemException || e instanceof RuntimeException
        ? e.toString()
        : String.valueOf(e.getMessage());
  }

  private void patrol(JointStore store, Unsealed held, Set<String> warnings)
      throws IOException, GeneralSecurityException {
    warnings.addAll(store.warnings());
    applyPassed(store, warnings);
    vault.advance(store.governance());
    vault.sealIfDismissed();
    if (awaited != null && !store.decisions().orElseThrow().knows(awaited.charter())) {
      throw awaited;
    }
    vault.found(
        patrol.round(Delivery.of(new UntilSealed(store, held), held.secrets()).with(overrides)));
    latest = store.state();
  }

  /** No bundle leaves before its serial has been saved, so this stops a round. */
  private record UntilSealed(JointStore store, Unsealed held) implements StateStore {
    @Override
    public OwnerState state() {
      return store.state();
    }

    @Override
    public void save(OwnerState next) throws IOException {
      held.requireNotSealed();
      store.save(next);
    }

    @Override
    public Optional<Decisions> decisions() {
      return store.decisions();
    }
  }

  private void visit(Unsealed held, Visit visit) throws IOException, GeneralSecurityException {
    folder.lock();
    try (OwnerFolder owner = OwnerFolder.reopen(vault.known())) {
      owner.requireWritable();
      JointStore store = owner.joint().orElseThrow();
      held.requireNotSealed();
      store.unlock(held.secrets());
      visit.in(store);
    } finally {
      folder.unlock();
    }
  }

  /** Whatever can take long: the witnesses, the floor, the archives' retention and the upkeep. */
  public void chores() {
    List<String> undone = new ArrayList<>();
    try {
      vault.ifUnsealed(held -> doChores(held, undone));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      undone.add(describe(e));
    }
    String all = String.join(" ", undone);
    if (!all.isEmpty() && !all.equals(lastUndone)) {
      LOG.warn("A chore is left undone. {}", all);
    }
    lastUndone = all;
    vault.left(all);
  }

  private void doChores(Unsealed held, List<String> undone)
      throws IOException, GeneralSecurityException {
    OwnerState start = latest;
    if (start != null) {
      StateStore store = new Aside(start, held);
      undone.addAll(chores.run(Delivery.of(store, held.secrets())));
      if (!upkeep.run(store, held.secrets())) {
        undone.add("A CRL is out of date.");
      }
    }
  }

  /** A state that goes its own way while rounds are made. Each save joins it to the folder's. */
  private final class Aside implements StateStore {
    private final Unsealed held;
    private OwnerState state;

    Aside(OwnerState state, Unsealed held) {
      this.state = state;
      this.held = held;
    }

    @Override
    public OwnerState state() {
      return state;
    }

    @Override
    public void save(OwnerState next) throws IOException {
      try {
        visit(
            held,
            store -> {
              store.save(store.decisions().orElseThrow().joining(store.state(), next, "a chore"));
              latest = latest == null ? null : store.state();
            });
      } catch (GeneralSecurityException e) {
        throw new MachineException("Cannot save what a chore has done: " + e.getMessage(), e);
      }
      state = next;
    }
  }

  /** Each split of the secrets is different, so only the charter's first service makes one. */
  private void applyPassed(JointStore store, Set<String> warnings)
      throws IOException, GeneralSecurityException {
    List<Motion> passed =
        new Docket(store.chain()).open().stream().filter(Motion::hasPassed).toList();
    if (passed.size() > 1) {
      warnings.add(
          "The proposals %s have all passed, and have one parent. A member must choose one with 'proposal apply'."
              .formatted(passed.stream().map(Motion::id).toList()));
    } else if (passed.size() == 1) {
      Motion motion = passed.get(0);
      Card first =
          store.chain().council().services().stream()
              .findFirst()
              .map(Council.Service::card)
              .orElse(null);
      if (motion.proposal().splitsSecrets()
          && (first == null || !first.name().equals(vault.status().name()))) {
        warnings.add(
            "Proposal %s changes the members, so it is left to the key service %s."
                .formatted(motion.id(), first));
      } else {
        store.apply(motion);
        LOG.info(
            "Applied proposal {} as charter {}. It was approved by {}",
            motion.id(),
            store.chain().number(),
            motion.approvals().times().keySet());
      }
    }
  }
}
