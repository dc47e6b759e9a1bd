package org.securekeeper.host.internal.verified;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.history.internal.witness.Ruling;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a majority of the witnesses have a history that this replica will never have.
 * That is their word, unproved, so the finding lasts only as long as they keep to it.
 */
final class Divergence {
  private static final Logger LOG = LoggerFactory.getLogger(Divergence.class);

  private final Lies lies;
  private volatile String finding = "";

  /** A size that the witnesses had before a transaction was proposed which has committed since. */
  private volatile long proved;

  private long sizeLastTime;

  Divergence(Lies lies) {
    this.lies = lies;
  }

  /** Empty if there is none. */
  String finding() {
    return finding;
  }

  /**
   * Call it now and then, from one thread. Witnesses are often ahead of a replica for a moment. If
   * that lasts, the replica commits an errand, and so learns of all that was committed before.
   */
  void examine(Witnesses witnesses, Supplier<Checkpoint> ledger, Consumer<Errand> submit) {
    Roster roster = witnesses.roster();
    List<Courier.Heard> heard =
        witnesses.heard().stream()
            .filter(one -> one != null && one.status().problem(roster.term()).isEmpty())
            .map(Objects::requireNonNull)
            .sorted(Comparator.comparingLong(one -> -one.status().checkpoint().size()))
            .toList();
    if (heard.size() < roster.majority()) {
      return;
    }
    Checkpoint theirs = heard.get(roster.majority() - 1).status().checkpoint();
    long due = Math.min(proved, theirs.size());
    Checkpoint own = ledger.get(); // only now, so that it has all that came before the errand
    long lasting = Math.min(sizeLastTime, theirs.size());
    sizeLastTime = theirs.size();
    boolean forked =
        heard.stream().filter(one -> one.verdict() == Ruling.Verdict.FORK).count()
            >= roster.majority();
    if (own.size() < due) {
      found(Lies.ROLLBACK, "its data was rolled back", theirs, own);
    } else if (forked) {
      found(Lies.FORK, "its data was rolled back or forked", theirs, own);
    } else {
      finding = "";
      if (own.size() < lasting) {
        submit.accept(new Errand(null, null, 0, (error, voucher) -> proved = lasting));
      }
    }
  }

  private void found(String kind, String what, Checkpoint theirs, Checkpoint own) {
    boolean isNew = finding.isEmpty();
    finding =
        "%s: the witnesses have a history of %d entries up to zxid 0x%x, and it has another of %d up to 0x%x"
            .formatted(what, theirs.size(), theirs.zxid(), own.size(), own.zxid());
    if (isNew) {
      lies.count(kind);
      LOG.error("This replica serves no client, because {}. See docs/verified.md.", finding);
    }
  }
}
