package org.securekeeper.model;

import static org.securekeeper.model.Guard.BUNDLE_REACHES_FLOOR;
import static org.securekeeper.model.Guard.OPEN_FOLLOWS_GREETING;
import static org.securekeeper.model.Guard.OPEN_IS_UNIQUE;
import static org.securekeeper.model.Guard.POSITION_MOVES;
import static org.securekeeper.model.Guard.READ_REACHES_POSITION;
import static org.securekeeper.model.Guard.REPLIES_IN_ORDER;
import static org.securekeeper.model.Guard.REQUESTS_WAIT_FOR_OPEN;
import static org.securekeeper.model.Guard.START_IS_ANCHORED;
import static org.securekeeper.model.Guard.VOUCHER_FITS;
import static org.securekeeper.model.Guard.VOUCHER_OF_INCARNATION;
import static org.securekeeper.model.Guard.WRITE_AFTER_POSITION;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.securekeeper.model.Entry.Open;
import org.securekeeper.model.Entry.Outcome;
import org.securekeeper.model.Entry.Write;
import org.securekeeper.model.Exchange.Reply;

/** The replies that the host can get one connection's entry enclave to release next. */
final class ReplySteps {
  /** Says that a reply was true in a history, from a point through that history's end. */
  private record Voucher(History history, int start, Reply reply) {
    @Override
    public String toString() {
      return "a voucher from point " + start + " through " + history;
    }
  }

  private final Model model;
  private final Guards guards;
  private final State state;
  private final Forks forks;
  private final int index;
  private final Script script;
  private final Connection connection;
  private final Set<Connection> reached = new HashSet<>();
  private final List<Step> steps = new ArrayList<>();

  ReplySteps(Model model, State state, Forks forks, int index) {
    this.model = model;
    this.guards = model.guards();
    this.state = state;
    this.forks = forks;
    this.index = index;
    this.script = model.scenario().script(index);
    this.connection = state.connection(index);
  }

  /**
   * A client sees no reply on a connection that it has given up. But the enclave cannot know that,
   * and still passes on what the client had sent behind the connect.
   */
  List<Step> list() {
    if (connection.isAnswered(0)) {
      if (!isGivenUp()) {
        answerRequests();
      }
    } else if (connection.sent() > 0 && !connection.isOpen()) {
      History greeting = guards.has(OPEN_FOLLOWS_GREETING) ? connection.position() : model.start();
      forks.from(greeting).forEach(this::open);
    }
    return steps;
  }

  private boolean isGivenUp() {
    for (int later = index + 1; later < state.connections().size(); later++) {
      if (model.scenario().supersedes(later, index) && state.connection(later).sent() > 0) {
        return true;
      }
    }
    return false;
  }

  private void open(History history) {
    if (history.size() == 0
        || !(history.at(history.size()) instanceof Open open)
        || !guards.pass(OPEN_IS_UNIQUE, open.connection() == index)
        || !reachesFloor(history)) {
      return;
    }
    if (isAnchored(history)) {
      Connection next = connection.openedBy(history).answered(0, Reply.CONNECTED, history);
      steps.add(new Step(state.with(index, next), () -> name(0) + " is opened by " + history));
    } else if (!guards.has(REQUESTS_WAIT_FOR_OPEN)) {
      State next = state.with(index, connection.openedBy(history));
      steps.add(new Step(next, () -> name(0) + " is opened by the unwitnessed " + history));
    }
  }

  private void answerRequests() {
    for (int request = 1; request < connection.sent(); request++) {
      if (!connection.isAnswered(request)
          && guards.pass(REPLIES_IN_ORDER, connection.isAnswered(request - 1))) {
        answer(request);
      }
    }
  }

  private void answer(int request) {
    List<History> histories =
        guards.has(VOUCHER_OF_INCARNATION) ? forks.through(connection.position()) : forks.all();
    for (Voucher voucher : vouchers(request, histories)) {
      if (!releases(request, voucher)) {
        continue;
      }
      if (guards.has(VOUCHER_FITS)) {
        release(request, voucher, voucher.reply());
      } else {
        vouchers(request, forks.all()).forEach(other -> release(request, voucher, other.reply()));
      }
    }
  }

  /** Returns the vouchers for a request that end where one of these histories does. */
  private List<Voucher> vouchers(int request, List<History> histories) {
    var found = new ArrayList<Voucher>();
    for (History history : histories) {
      int end = history.size();
      if (!isWrite(request)) {
        int since = history.lastChange();
        var reply = new Reply(Outcome.DONE, history.through(since).view());
        for (int start = since; start <= end; start++) {
          found.add(new Voucher(history, start, reply));
        }
      } else if (end > 0
          && history.at(end) instanceof Write write
          && write.intent().isOf(index, request)
          && model.ledger().vouches(history.through(end - 1), write)) {
        found.add(new Voucher(history, end, new Reply(write.outcome(), history.view())));
      }
    }
    return found;
  }

  private boolean releases(int request, Voucher voucher) {
    int position = connection.position().size();
    boolean inTime =
        isWrite(request)
            ? guards.pass(WRITE_AFTER_POSITION, voucher.start() > position)
            : guards.pass(READ_REACHES_POSITION, voucher.history().size() >= position);
    return inTime
        && reachesFloor(voucher.history())
        && (voucher.start() <= position || isAnchored(voucher.history().through(voucher.start())));
  }

  private void release(int request, Voucher voucher, Reply reply) {
    History position = connection.position();
    if (guards.has(POSITION_MOVES) && voucher.start() > position.size()) {
      position = voucher.history().through(voucher.start());
    }
    Connection next = connection.answered(request, reply, position);
    if (reached.add(next)) {
      steps.add(new Step(state.with(index, next), () -> words(request, reply, voucher)));
    }
  }

  private String words(int request, Reply reply, Voucher voucher) {
    return "%s is %s and shows %s, by %s"
        .formatted(name(request), reply.outcome(), reply.view(), voucher);
  }

  private boolean isAnchored(History history) {
    return guards.pass(START_IS_ANCHORED, model.quorums().isAnchored(state, history));
  }

  private boolean reachesFloor(History history) {
    return guards.pass(BUNDLE_REACHES_FLOOR, script.level() >= history.floor());
  }

  private boolean isWrite(int request) {
    return script.requests().get(request).isWrite();
  }

  private String name(int request) {
    return Script.name(index, request);
  }
}
