package org.securekeeper.owner.internal.witness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Tip;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.state.Witnessing.Member;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** The witnesses of a deployment's present term, as its owner deals with them. */
public final class Panel {
  private final StateStore store;
  private final StorageKeys keys;

  /** Why each witness that has not given a usable report has failed to, by its address. */
  private final Map<String, String> failures = new TreeMap<>();

  public Panel(StateStore store, Secrets secrets) {
    this.store = store;
    this.keys = new StorageKeys(secrets, store.state().deployment());
  }

  private Witnessing witnessing() {
    return store.state().witnessing();
  }

  public Map<String, String> failures() {
    return new TreeMap<>(failures);
  }

  /** Brings each witness into the term that has not entered it yet. Returns whether all have. */
  public boolean seed() throws IOException {
    boolean all = true;
    for (Member member : witnessing().members()) {
      if (member.term() < witnessing().term()) {
        WitnessState first = NextTerm.firstState(store.state(), keys, member);
        if (tell(member, new Order.Enter(first)).isPresent()) {
          store.save(store.state().withWitnessing(witnessing().confirming(member)));
        } else {
          all = false;
        }
      }
    }
    return all;
  }

  /** The checkpoints of those that answer. */
  public List<Checkpoint> checkpoints() {
    return checkpointsOf(tellAll(new Order.Ask(store.state().era().checkpoint())));
  }

  /**
   * The same for an audit, which has let go of the owner's folder. While clients write, two
   * witnesses seldom give the same checkpoint. So if the third is silent, and both contain the
   * longer one a moment later, that stands for both.
   */
  public static List<Checkpoint> lastCheckpoints(OwnerState state, Secrets secrets) {
    StateStore fixed =
        new StateStore() {
          @Override
          public OwnerState state() {
            return state;
          }

          @Override
          public void save(OwnerState next) {
            throw new IllegalStateException("asking the witnesses changes nothing");
          }
        };
    Panel panel = new Panel(fixed, secrets);
    List<Checkpoint> first = panel.checkpoints();
    if (first.size() == state.witnessing().members().size()) {
      return first;
    }
    return first.stream()
        .max(Comparator.comparingLong(Checkpoint::size))
        .filter(panel::isSettled)
        .map(longer -> Collections.nCopies(first.size(), longer))
        .orElse(first);
  }

  private static List<Checkpoint> checkpointsOf(Map<Member, Order.Report> reports) {
    return reports.values().stream().map(report -> report.tip().checkpoint()).toList();
  }

  /**
   * The longest checkpoint that a majority contain, which is therefore in the history for good.
   * Empty if too few answer.
   */
  public Optional<Checkpoint> settled() {
    return checkpoints().stream()
        .sorted(Comparator.comparingLong(Checkpoint::size).reversed())
        .filter(this::isSettled)
        .findFirst();
  }

  private boolean isSettled(Checkpoint checkpoint) {
    return tellAll(new Order.Ask(checkpoint)).values().stream()
            .filter(Order.Report::contains)
            .count()
        >= witnessing().majority();
  }

  /** Has a majority refuse every checkpoint below {@code floor}. */
  public void demand(int floor) throws RefusedException {
    requireMajority(tellAll(new Order.Demand(floor)).size());
  }

  /**
   * What retired witnesses have.
   *
   * @param last the checkpoint of each
   * @param end the one that has all that they can have anchored; empty if no majority shows one
   */
  public record Retired(List<Checkpoint> last, Optional<Checkpoint> end) {}

  /** Retires all that answer, which cannot be undone. */
  public Retired retire() {
    Map<Member, Order.Report> last = tellAll(new Order.Retire(witnessing().term()));
    return new Retired(checkpointsOf(last), agreement(last).map(Tip::checkpoint));
  }

  public void requireMajority(int answered) throws RefusedException {
    if (answered < witnessing().majority()) {
      throw new RefusedException(
          "This needs %d of the %d witnesses, and %d can be used. %s If they are lost for good, run 'securekeeper era --new-server-ca --witness HOST:PORT...'."
              .formatted(
                  witnessing().majority(),
                  witnessing().members().size(),
                  answered,
                  failures.entrySet().stream()
                      .map(one -> one.getKey() + ": " + one.getValue() + ".")
                      .collect(Collectors.joining(" "))));
    }
  }

  /**
   * Retires a majority, and begins {@code next} from all that they can have anchored together.
   * Nobody is retired unless it looks as if that will work. The replicas then need new bundles.
   */
  public void handOver(NextTerm next) throws IOException {
    seed();
    agreed(tellAll(new Order.Ask(store.state().era().checkpoint())));
    Map<Member, Order.Report> last = tellAll(new Order.Retire(witnessing().term()));
    long demanded =
        last.values().stream().map(one -> one.status().demanded()).reduce(0L, Math::max);
    store.save(next.begin(store.state(), keys.secrets(), NextTerm.seed(agreed(last), demanded)));
  }

  private Tip agreed(Map<Member, Order.Report> reports) throws RefusedException {
    requireMajority(reports.size());
    return agreement(reports)
        .orElseThrow(
            () ->
                new RefusedException(
                    "No majority of the witnesses can show that they have one history. Let the replicas run until 'status' shows the same for them, and try again. Otherwise start a new era."));
  }

  /**
   * The longest alone will not do: it may be a fork that lacks what the other two have anchored.
   */
  private Optional<Tip> agreement(Map<Member, Order.Report> reports) {
    List<Member> longestFirst = new ArrayList<>(reports.keySet());
    longestFirst.sort(
        Comparator.comparingLong(one -> -Objects.requireNonNull(reports.get(one)).tip().size()));
    for (Member holder : longestFirst) {
      Tip tip = Objects.requireNonNull(reports.get(holder)).tip();
      long contained =
          checkpointsOf(reports).stream()
              .filter(other -> other.size() <= tip.size())
              .filter(
                  other ->
                      tell(holder, new Order.Ask(other)).map(Order.Report::contains).orElse(false))
              .count();
      if (contained >= witnessing().majority()) {
        return Optional.of(tip);
      }
    }
    return Optional.empty();
  }

  private Map<Member, Order.Report> tellAll(Order order) {
    Map<Member, Order.Report> reports = new LinkedHashMap<>();
    witnessing()
        .members()
        .forEach(member -> tell(member, order).ifPresent(report -> reports.put(member, report)));
    return reports;
  }

  /** Empty unless the witness itself answers, is in this term, and has kept its state. */
  private Optional<Order.Report> tell(Member member, Order order) {
    OwnerChannel channel = new OwnerChannel(keys.witness(member.salt()));
    try (WitnessLink link = new WitnessLink(member.address())) {
      byte[] sealed = channel.seal(order.encode(), new byte[0]);
      Order.Report report =
          Order.Report.read(
              channel
                  .open(link.exchange(WitnessLink.ORDER, sealed), sealed)
                  .orElseThrow(() -> new RefusedException("the answer is not from that witness")));
      WitnessStatus status = report.status();
      if (status.term() != witnessing().term()
          || status.state() == WitnessStatus.State.ROLLED_BACK) {
        throw new RefusedException(status.problem(witnessing().term()));
      }
      failures.remove(member.address());
      return Optional.of(report);
    } catch (IOException e) {
      failures.put(member.address(), String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }
}
