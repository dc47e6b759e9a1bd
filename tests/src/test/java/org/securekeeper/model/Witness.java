package org.securekeeper.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One witness, and what the host has collected from it.
 *
 * <p>A witness anchors any prefix of its checkpoint for any incarnation, and the host keeps every
 * anchor and statement. So these need no list of their own: the host has one for each prefix of
 * each checkpoint that the witness has ever held.
 *
 * @param abandoned the checkpoints that it once held and that its present one does not contain
 */
record Witness(History checkpoint, List<History> abandoned, Status status, boolean demandsFloor) {
  enum Status {
    /** Its first checkpoint is below the floor that it demands, so it has anchored nothing yet. */
    WAITING,
    SERVING,
    RETIRED,
    STOPPED
  }

  /** An order that puts interchangeable witnesses in the same places. */
  static final Comparator<Witness> ORDER =
      Comparator.comparing(Witness::checkpoint).thenComparingInt(Witness::hashCode);

  static Witness seededWith(History checkpoint) {
    return new Witness(checkpoint, List.of(), Status.SERVING, false);
  }

  static Witness seededUnderDemandWith(History checkpoint) {
    Status status = checkpoint.floor() == Script.NEW_LEVEL ? Status.SERVING : Status.WAITING;
    return new Witness(checkpoint, List.of(), status, true);
  }

  Witness storing(History next) {
    var left = new ArrayList<>(everHeld());
    left.removeIf(next::contains);
    left.removeIf(former -> former != checkpoint && checkpoint.contains(former));
    left.sort(Comparator.naturalOrder());
    Status now = status == Status.WAITING ? Status.SERVING : status;
    return new Witness(next, List.copyOf(left), now, demandsFloor);
  }

  Witness with(Status next) {
    return new Witness(checkpoint, abandoned, next, demandsFloor);
  }

  Witness demandingFloor() {
    return new Witness(checkpoint, abandoned, status, true);
  }

  List<History> everHeld() {
    return Lists.plus(abandoned, checkpoint);
  }

  boolean hasHeld(History prefix) {
    for (History former : abandoned) {
      if (former.contains(prefix)) {
        return true;
      }
    }
    return status != Status.WAITING && checkpoint.contains(prefix);
  }

  int longestHeld() {
    int longest = checkpoint.size();
    for (History former : abandoned) {
      longest = Math.max(longest, former.size());
    }
    return longest;
  }

  boolean hasHeldNewFloor() {
    for (History former : abandoned) {
      if (former.floor() == Script.NEW_LEVEL) {
        return true;
      }
    }
    return checkpoint.floor() == Script.NEW_LEVEL;
  }

  @Override
  public int hashCode() {
    int flags = 2 * status.ordinal() + (demandsFloor ? 1 : 0);
    return 31 * (checkpoint.hashCode() + 31 * abandoned.hashCode()) + flags;
  }
}
