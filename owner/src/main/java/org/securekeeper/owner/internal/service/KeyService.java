package org.securekeeper.owner.internal.service;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.security.GeneralSecurityException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Patrol;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.StateStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a key service does while it is unsealed. It needs no leader: several can work side by side,
 * since each takes over what the others have done before it sends anything. It is for one thread.
 */
public final class KeyService {
  private static final Logger LOG = LoggerFactory.getLogger(KeyService.class);

  /** Further work that needs the secrets, once the replicas have been seen to. */
  public interface Upkeep {
    void run(StateStore store, Secrets secrets) throws IOException, GeneralSecurityException;
  }

  private final Vault vault;
  private final Patrol patrol;
  private final Overrides overrides;
  private final Upkeep upkeep;

  /** What the last round has warned of. A warning that goes on is logged once. */
  private Set<String> warned = Set.of();

  /** The last proof of a newer charter. It holds even when no replica shows it any more. */
  private @Nullable BehindException awaited;

  public KeyService(Vault vault, Provisioner.Report report, Overrides overrides, Upkeep upkeep) {
    this.vault = vault;
    this.patrol = new Patrol(report);
    this.overrides = overrides;
    this.upkeep = upkeep;
  }

  /** No failure ends the service, since it would take members to unseal it again. */
  public void round() {
    Set<String> warnings = new LinkedHashSet<>();
    try {
      vault.ifUnsealed((known, secrets) -> work(known, secrets, warnings));
      vault.ended("");
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      if (e instanceof BehindException behind && behind.charter() > 0) {
        awaited = behind;
      }
      String why =
          e instanceof FileSystemException || e instanceof RuntimeException
              ? e.toString()
              : String.valueOf(e.getMessage());
      vault.ended(why);
      warnings.add("It provisions nothing. " + why);
    }
    warnings.stream().filter(one -> !warned.contains(one)).forEach(one -> LOG.warn("{}", one));
    warned = warnings;
  }

  private void work(Governance known, Secrets secrets, Set<String> warnings)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = OwnerFolder.reopen(known)) {
      JointStore store = owner.joint().orElseThrow();
      owner.requireWritable();
      store.unlock(secrets);
      warnings.addAll(store.warnings());
      applyPassed(store, warnings);
      vault.advance(store.governance());
      vault.sealIfDismissed();
      if (awaited != null && awaited.charter() > store.chain().number()) {
        throw awaited;
      }
      vault.found(patrol.round(Delivery.of(owner, secrets).with(overrides)));
      upkeep.run(owner, secrets);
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
