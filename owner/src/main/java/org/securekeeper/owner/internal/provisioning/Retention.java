package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.Milestone;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the replicas forget parts of their archives. Only the owner's intent does that, so no host's
 * clock decides what is old.
 */
public record Retention(StateStore store, Secrets secrets) {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final int ANSWER_SECONDS = 60;

  /** Notes how far the history has come, and lets go of what is older than archiveDays. */
  void advance(Instant now) throws IOException {
    OwnerState state = store.state();
    int era = state.keys().keySet();
    Duration retention = Duration.ofDays(Long.parseLong(state.charter().get(Setting.ARCHIVE_DAYS)));
    List<Milestone> all = new ArrayList<>(state.witnessing().milestones());
    if (Milestone.isDue(all, era, now, retention)) {
      new Panel(store, secrets)
          .settled()
          .ifPresent(
              one ->
                  all.add(new Milestone(era, now.getEpochSecond(), one.size(), one.zxid(), false)));
    }
    Witnessing next =
        state.witnessing().withMilestones(Milestone.expiring(all, era, now.minus(retention)));
    if (!next.milestones().equals(state.witnessing().milestones())) {
      store.save(state.withWitnessing(next)); // first, or an audit would miss what is let go
    }
    Milestone horizon = next.horizon(era).orElse(null);
    try {
      if (horizon != null && horizon.size() > 0) {
        order(horizon.zxid(), horizon.size(), "");
      }
    } catch (RefusedException | GeneralSecurityException e) {
      LOG.debug("The archives keep what has expired until the next time", e);
    }
  }

  /**
   * Has the replicas forget the replaced versions of one path. Returns the zxid up to which they
   * have.
   *
   * @param path the stored one
   */
  public long purge(String path) throws IOException, GeneralSecurityException {
    Panel panel = new Panel(store, secrets);
    panel.requireMajority(panel.checkpoints().size());
    Checkpoint settled =
        panel
            .settled()
            .orElseThrow(
                () ->
                    new RefusedException("The witnesses do not agree on a checkpoint. Try again."));
    order(settled.zxid(), settled.size(), path);
    return settled.zxid();
  }

  /** One replica is enough, since all of them follow the entry. */
  private void order(long zxid, long size, String path)
      throws RefusedException, GeneralSecurityException {
    OwnerState state = store.state();
    SignedIntent signed =
        SignedIntent.of(
            Intent.forgetHead(state.keys().newestKey(), zxid, size, path), state, secrets);
    List<String> failures = new ArrayList<>();
    for (String replica : state.replicas().addresses()) {
      try (Link link =
          new Link(Address.parse(replica), ANSWER_SECONDS).forDeployment(state.deployment())) {
        Messages.openAnswer(
            link.exchange(new Request.Forget(signed.intent(), signed.signature()).encode()), 0);
        return;
      } catch (IOException e) {
        failures.add(replica + ": " + e.getMessage() + ".");
      }
    }
    throw new RefusedException("No replica has taken the order. " + String.join(" ", failures));
  }
}
