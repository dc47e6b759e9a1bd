package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.Ruling;
import org.securekeeper.history.internal.witness.Ruling.Verdict;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.history.internal.witness.WitnessStatus.State;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A witness's rules, which docs/ledger.md explains. Whatever it answers is on its disk first. Any
 * thread may use it.
 */
public final class Witness {
  private static final Logger LOG = LoggerFactory.getLogger(Witness.class);

  private final WitnessFolder folder;
  private final RecentHistory recent;

  public Witness(WitnessFolder folder) {
    this.folder = folder;
    this.recent = new RecentHistory(folder.state().tip());
  }

  /**
   * The answer to one request of the protocol.
   *
   * @throws IOException with the reason, for the sender. Nothing has changed that an answer rests
   *     on.
   */
  public byte[] answer(int tag, byte[] request) throws IOException {
    return switch (tag) {
      case WitnessLink.STATUS -> status().encode();
      case WitnessLink.SUBMIT -> rule(Submission.read(new WireReader(request))).encode();
      case WitnessLink.COSIGN -> cosign(new WireReader(request)).getBytes(UTF_8);
      case WitnessLink.ORDER -> {
        OwnerChannel channel = new OwnerChannel(folder.ownerKey());
        WireReader order =
            channel
                .open(request, new byte[0])
                .orElseThrow(
                    () ->
                        new RefusedException(
                            "the order is not from its owner, or is for another witness"));
        yield channel.seal(obey(Order.read(order)).encode(), request);
      }
      default ->
          throw new MalformedMessageException("the request is not one of the witnesses' protocol");
    };
  }

  /** Whether a request that starts so is a submission of one of this term's ledgers. */
  synchronized boolean isLedgers(int tag, byte[] start) throws MalformedMessageException {
    WireReader in = new WireReader(start);
    return tag == WitnessLink.SUBMIT
        && start.length == Submission.HEAD_SIZE
        && folder.state().membership().isLedgers(Checkpoint.read(in), in.rest());
  }

  public synchronized WitnessStatus status() {
    return folder.state().status();
  }

  /** The text of a checkpoint, and what it takes to sign it outside the lock. */
  private record Unsigned(Mandate mandate, int witnesses, String text, long time) {}

  private String cosign(WireReader request) throws IOException {
    Unsigned one = checkpointAt(request.u64(), request.rest());
    NoteKey own = NoteKey.ofWitness(folder.address(), folder.ownerKey(), one.witnesses);
    return one.text + "\n" + one.mandate.key().sign(one.text) + own.cosign(one.text, one.time);
  }

  /** It names the term, since signatures from two terms show no majority of either. */
  private synchronized Unsigned checkpointAt(long size, byte[] sealed) throws IOException {
    Membership member = folder.state().membership();
    Mandate mandate = Mandate.open(sealed, member.key());
    if (folder.state().state() != State.SERVING || recent.headAt(size) == null) {
      throw new RefusedException("it does not serve, or does not have that size among its last");
    }
    String root = Base64.getEncoder().encodeToString(recent.frontierAt(size).root());
    String text = mandate.origin() + "\n" + size + "\n" + root + "\nterm " + member.term() + "\n";
    return new Unsigned(mandate, member.count(), text, recent.lastTimeAt(size));
  }

  private synchronized Ruling rule(Submission submission) throws IOException {
    Membership member = folder.state().membership();
    Checkpoint checkpoint = submission.checkpoint();
    if (!member.isLedgers(checkpoint, submission.mac())) {
      return Ruling.refusing(Verdict.FOREIGN, status());
    }
    List<Statement> statements =
        submission.statements().stream()
            .flatMap(one -> Statement.open(one, member.key()).stream())
            .toList();
    stopIfRolledBack(statements);
    if (folder.state().state() != State.SERVING) {
      return Ruling.refusing(Verdict.NOT_SERVING, status());
    }
    Verdict verdict = follow(submission);
    if ((verdict == Verdict.BEHIND || verdict == Verdict.FORK) && takeOver(statements)) {
      verdict = follow(submission);
    }
    if (verdict != Verdict.ANCHORED) {
      return Ruling.refusing(verdict, status());
    }
    Tip anchored = new Tip(checkpoint, recent.frontierAt(checkpoint.size()));
    byte[] statement = new Statement(member.index(), anchored).seal(member.key());
    return new Ruling(verdict, status(), member.anchor(checkpoint), statement);
  }

  private void stopIfRolledBack(List<Statement> statements) throws IOException {
    WitnessState now = folder.state();
    for (Statement one : statements) {
      if (one.witness() == now.membership().index()
          && one.tip().size() > now.tip().size()
          && folder.state().state() != State.ROLLED_BACK) {
        LOG.error(
            "This witness once had {} entries, and now has {}. Its folder was rolled back, so it stops for good. Have the owner run 'witness replace'.",
            one.tip().size(),
            now.tip().size());
        save(now.with(State.ROLLED_BACK));
      }
    }
  }

  /** Moves on to the submitted checkpoint, if that extends its own. */
  private Verdict follow(Submission submission) throws IOException {
    WitnessState now = folder.state();
    Checkpoint checkpoint = submission.checkpoint();
    if (checkpoint.floor() < now.demanded()) {
      return Verdict.BELOW_FLOOR;
    }
    if (checkpoint.size() <= now.tip().size()) {
      return recent.headAt(checkpoint.size()) == null
          ? Verdict.AHEAD
          : contains(checkpoint) ? Verdict.ANCHORED : Verdict.FORK;
    }
    if (submission.digests().from() > now.tip().size()) {
      return Verdict.BEHIND;
    }
    var way = RecentHistory.follow(recent.last(), submission.digests());
    if (!Arrays.equals(way.getLast().head(), checkpoint.head())) {
      return Verdict.FORK;
    }
    save(now.with(new Tip(checkpoint, way.getLast().frontier())));
    recent.add(way);
    return Verdict.ANCHORED;
  }

  private boolean contains(Checkpoint checkpoint) {
    return Arrays.equals(recent.headAt(checkpoint.size()), checkpoint.head());
  }

  /**
   * Returns whether a majority has proved a tip that is no shorter than its own, and differs. It
   * keeps a tip with a higher floor all the same, since the owner may have counted on that.
   */
  private boolean takeOver(List<Statement> statements) throws IOException {
    WitnessState now = folder.state();
    Tip proved = Statement.proved(statements, now.membership().count()).orElse(now.tip());
    if (proved.size() < now.tip().size()
        || proved.checkpoint().floor() < now.tip().checkpoint().floor()
        || contains(proved.checkpoint())) {
      return false;
    }
    save(now.with(proved));
    recent.startAt(proved);
    return true;
  }

  private synchronized Order.Report obey(Order order) throws IOException {
    WitnessState now = folder.state();
    long term = now.membership().term();
    if (order instanceof Order.Retire retire
        && retire.term() == term
        && now.state() == State.SERVING) {
      save(now.with(State.RETIRED));
      LOG.info("The owner has retired this witness from term {}", term);
    } else if (order instanceof Order.Demand demand && demand.floor() > now.demanded()) {
      save(now.demanding(demand.floor()));
    } else if (order instanceof Order.Enter enter
        && enter.state().membership().term() > term
        && now.state() != State.ROLLED_BACK) {
      save(enter.state().demanding(now.demanded()));
      recent.startAt(enter.state().tip());
      LOG.info("This is now {}", enter.state().membership());
    }
    boolean contains = order instanceof Order.Ask ask && contains(ask.checkpoint());
    return new Order.Report(status(), folder.state().tip(), contains);
  }

  private void save(WitnessState next) throws MachineException {
    try {
      folder.save(next);
    } catch (IOException e) {
      throw new MachineException("it cannot write to its disk: " + e.getMessage(), e);
    }
  }
}
