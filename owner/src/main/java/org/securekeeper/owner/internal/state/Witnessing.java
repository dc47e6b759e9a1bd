package org.securekeeper.owner.internal.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * Who witnesses a deployment's history, and which eras it has had.
 *
 * @param term counts the sets of witnesses, through all eras
 * @param salt makes the term's key its own, even if another copy of the folder reaches that term
 * @param members empty while the deployment is not verified
 * @param seed what a witness has when it enters the term
 * @param floor the highest that a majority of the witnesses have reported
 * @param made how many witnesses there have ever been
 * @param former the earlier sets of witnesses, whose receipts stay good
 * @param milestones tell which part of each era is older than the archive's retention
 */
public record Witnessing(
    long term,
    byte[] salt,
    List<Member> members,
    byte[] seed,
    List<Era> eras,
    int floor,
    int made,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<List<Member>> former,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Milestone> milestones) {
  public static final Witnessing NONE =
      new Witnessing(0, new byte[0], List.of(), new byte[0], List.of(), 0, 0, List.of(), List.of());

  /**
   * One witness.
   *
   * @param number names its folder
   * @param salt makes the key that it shares with the owner
   * @param term the last that it is known to have entered
   */
  public record Member(int number, String address, byte[] salt, long term) {}

  /**
   * One history.
   *
   * @param start the seal of its first tree
   * @param end the last checkpoint, on which a majority of its witnesses agreed; empty if that is
   *     not known
   */
  public record Era(int keySet, byte[] start, byte[] end) {
    public Seal seal() {
      try {
        return Seal.read(new WireReader(start));
      } catch (MalformedMessageException e) {
        throw new IllegalArgumentException("An era in the owner's folder is damaged.", e);
      }
    }
  }

  public Witnessing {
    members = List.copyOf(members);
    eras = List.copyOf(eras);
    former = List.copyOf(Objects.requireNonNullElse(former, List.of())); // the file may lack these
    milestones = List.copyOf(Objects.requireNonNullElse(milestones, List.of()));
  }

  public boolean verified() {
    return !members.isEmpty();
  }

  public List<String> addresses() {
    return members.stream().map(Member::address).toList();
  }

  public int majority() {
    return members.size() / 2 + 1;
  }

  /** Empty if the data under that key set was not verified. */
  public Optional<Era> eraOf(int keySet) {
    return eras.stream().filter(era -> era.keySet == keySet).findFirst();
  }

  /** Refuses a set that has no use, or no clear majority. */
  public static void requireUsable(List<String> addresses) throws BadInputException {
    if (addresses.size() != 1 && addresses.size() != 3) {
      throw new BadInputException(
          "A deployment has one witness or three, not %d.".formatted(addresses.size()));
    }
    if (Set.copyOf(addresses).size() < addresses.size()) {
      throw new BadInputException("Each witness needs an address of its own.");
    }
  }

  /** Notes how the era of {@code keySet} has ended. */
  public Witnessing ending(int keySet, byte[] checkpoint) {
    List<Era> all =
        eras.stream()
            .map(era -> era.keySet == keySet ? new Era(keySet, era.start, checkpoint) : era)
            .toList();
    return new Witnessing(term, salt, members, seed, all, floor, made, former, milestones);
  }

  /** A new term must follow. */
  public Witnessing beginning(int keySet, Seal start) {
    List<Era> all = new ArrayList<>(eras);
    all.add(new Era(keySet, start.encode(), new byte[0]));
    return new Witnessing(
        term, salt, members, seed, all, (int) start.checkpoint().floor(), made, former, milestones);
  }

  /** The next term. With no members, the deployment is no longer verified. */
  public Witnessing followedBy(List<Member> next, byte[] nextSalt, byte[] nextSeed) {
    int most = next.stream().map(Member::number).reduce(made, Math::max);
    return new Witnessing(
        term + 1, nextSalt, next, nextSeed, eras, floor, most, sets(), milestones);
  }

  /** {@code member} has entered this term. */
  public Witnessing confirming(Member member) {
    List<Member> all =
        members.stream()
            .map(
                one ->
                    one.number == member.number
                        ? new Member(one.number, one.address, one.salt, term)
                        : one)
            .toList();
    return new Witnessing(term, salt, all, seed, eras, floor, made, former, milestones);
  }

  public Witnessing withFloor(int reported) {
    return new Witnessing(term, salt, members, seed, eras, reported, made, former, milestones);
  }

  /** Every set of witnesses that there has been, the oldest first. */
  public List<List<Member>> sets() {
    List<List<Member>> all = new ArrayList<>(former);
    boolean known = !all.isEmpty() && numbers(all.get(all.size() - 1)).equals(numbers(members));
    if (verified() && !known) {
      all.add(members);
    }
    return all;
  }

  private static List<Integer> numbers(List<Member> set) {
    return set.stream().map(Member::number).toList();
  }

  public Witnessing withMilestones(List<Milestone> next) {
    return new Witnessing(term, salt, members, seed, eras, floor, made, former, next);
  }

  /** Without what the witnesses have reported, which no member decides. */
  public Witnessing asDecided() {
    List<List<Member>> earlier = former.stream().map(set -> entered(set, List.of())).toList();
    return new Witnessing(
        term, salt, entered(members, List.of()), seed, eras, 0, made, earlier, List.of());
  }

  /** With all that the witnesses have reported to {@code other} too. */
  Witnessing hearing(Witnessing other) {
    int start = eras.isEmpty() ? 0 : (int) eras.get(eras.size() - 1).seal().checkpoint().floor();
    List<Member> heard = Stream.concat(members.stream(), other.members.stream()).toList();
    return new Witnessing(
        term,
        salt,
        entered(members, heard),
        seed,
        eras,
        Math.max(start, Math.max(floor, other.floor)),
        made,
        former,
        Milestone.joining(milestones, other.milestones));
  }

  /** Each of {@code set} with the last term that {@code heard} has for it. */
  private static List<Member> entered(List<Member> set, List<Member> heard) {
    List<Member> all = new ArrayList<>();
    for (Member one : set) {
      long last =
          heard.stream()
              .filter(other -> Arrays.equals(other.salt, one.salt))
              .map(Member::term)
              .reduce(0L, Math::max);
      all.add(new Member(one.number, one.address, one.salt, last));
    }
    return all;
  }

  /** Up to where the archive of that era need not be kept. Empty if all of it must. */
  public Optional<Milestone> horizon(int keySet) {
    return milestones.stream().filter(one -> one.keySet() == keySet && one.expired()).findFirst();
  }
}
