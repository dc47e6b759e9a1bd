package org.securekeeper.owner.internal.state;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the members of a shared folder have decided, by charters and revocations. It overrules any
 * state that a copy of the folder has stored or deposited. So copies differ only in how far they
 * have come, and any two can be joined without a choice.
 *
 * @param chartered a state that has all of it, and has never provisioned
 * @param unpinned for each replica that the charter does not pin, the charter from which the first
 *     machine that answers counts
 * @param hashes of every charter, from the first
 * @param abandoned the hashes of charters on another branch, which the members have given up
 */
public record Decisions(
    OwnerState chartered,
    Map<String, Integer> unpinned,
    List<String> hashes,
    Set<String> abandoned,
    int foundingKeySet) {
  /** So many hashes go into one entry of the history at most. Each commits to those before it. */
  private static final int UNENTERED_MAX = 1000;

  /**
   * {@code had} under these decisions. It starts a rotation if that takes a right away.
   *
   * @param source of {@code had}, for a failure to name
   * @throws BehindException if {@code had} is under a charter that these decisions lack
   */
  public OwnerState imposedOn(OwnerState had, Object source) throws BehindException {
    requireKnown(had, source);
    Charter charter = chartered.charter();
    return succeeding(
        had,
        new OwnerState(
            charter.trusting(charter.clientCas(), charter.pki().reading(had.charter().pki())),
            chartered.serverCa(),
            keysAfter(had.keys()),
            chartered.clients().joining(had.clients().revoked()),
            replicasOf(had.replicas()),
            had.journal().under(markAfter(had), pinsOf(had)).behind(new byte[0]),
            chartered.witnessing().hearing(had.witnessing())));
  }

  private void requireKnown(OwnerState had, Object source) throws BehindException {
    CharterMark mark = had.journal().charter();
    if (!knows(mark)) {
      throw BehindException.ofCharter(source, mark, hashes.size());
    }
    if (Collections.indexOfSubList(chartered.keys().firstKeys(), had.keys().firstKeys()) != 0
        || had.witnessing().term() > chartered.witnessing().term()) {
      throw BehindException.ofKeys(source);
    }
  }

  /** Whether that charter is one of these, or has been given up. */
  public boolean knows(CharterMark mark) {
    return isOnChain(mark) || abandoned.contains(mark.hash());
  }

  private boolean isOnChain(CharterMark mark) {
    return mark.number() == 0
        || (mark.number() <= hashes.size() && hashes.get(mark.number() - 1).equals(mark.hash()));
  }

  private KeyRing keysAfter(KeyRing had) {
    KeyRing decided = chartered.keys();
    int first = Math.max(decided.newestKey(), had.newestKey() + 1);
    return had.keySet() == decided.keySet() ? had : new KeyRing(decided.firstKeys(), first, first);
  }

  private Replicas replicasOf(Replicas had) {
    Map<String, Replicas.Replica> all = new LinkedHashMap<>();
    chartered
        .replicas()
        .byAddress()
        .forEach(
            (address, admitted) ->
                all.put(
                    address,
                    had.byAddress().getOrDefault(address, admitted).named(admitted.names())));
    return new Replicas(had.serial(), had.generation(), all);
  }

  private CharterMark markAfter(OwnerState had) {
    CharterMark mark = had.journal().charter();
    int entered =
        had.witnessing().verified() && isOnChain(mark)
            ? mark.number() - mark.unentered().size()
            : 0;
    int from = Math.max(0, Math.max(entered, hashes.size() - UNENTERED_MAX));
    return new CharterMark(
        hashes.size(),
        hashes.get(hashes.size() - 1),
        chartered.witnessing().verified() ? hashes.subList(from, hashes.size()) : List.of(),
        foundingKeySet);
  }

  private Map<String, String> pinsOf(OwnerState had) {
    Map<String, String> pins = new HashMap<>(had.journal().machines());
    pins.keySet()
        .removeIf(
            address ->
                unpinned.getOrDefault(address, Integer.MAX_VALUE)
                    > had.journal().charter().number());
    pins.putAll(chartered.journal().machines());
    return pins;
  }

  /**
   * In a verified deployment every charter gets a key of its own, so that the floor which the
   * witnesses report proves that its hash is in the history.
   */
  private static OwnerState succeeding(OwnerState had, OwnerState next) {
    Edition before = Edition.of(had);
    Edition after = Edition.of(next);
    boolean takesRight =
        !before.revokesAllOf(after)
            || !Objects.equals(had.charter().policy(), next.charter().policy())
            || !casOf(next).containsAll(casOf(had))
            || (next.witnessing().verified() && !before.charter().equals(after.charter()));
    if (takesRight) {
      return next.withNewKey();
    }
    return before.equals(after) ? next : next.with(next.replicas().outdated());
  }

  private static Set<ByteBuffer> casOf(OwnerState state) {
    return state.charter().clientCas().stream().map(ByteBuffer::wrap).collect(Collectors.toSet());
  }

  /**
   * With all that either copy has done. Joining the same again changes nothing. Where two copies
   * have each made "the next key" for different reasons, it has one more.
   *
   * @param ours under these decisions already
   */
  public OwnerState joining(OwnerState ours, OwnerState other, Object source)
      throws BehindException {
    OwnerState theirs = imposedOn(other, source);
    OwnerState one = revokingAllOf(ours, theirs);
    OwnerState two = revokingAllOf(theirs, ours);
    OwnerState both =
        new OwnerState(
            one.charter(),
            one.serverCa(),
            new KeyRing(
                one.keys().firstKeys(),
                Math.max(one.keys().writeKey(), two.keys().writeKey()),
                Math.max(one.keys().newestKey(), two.keys().newestKey())),
            one.clients(),
            one.replicas(),
            one.journal().joining(two.journal()),
            one.witnessing().hearing(two.witnessing()));
    return both.with(replicasFor(both, one).joining(replicasFor(both, two)));
  }

  private static OwnerState revokingAllOf(OwnerState had, OwnerState other) {
    Charter charter = had.charter();
    return succeeding(
        had,
        new OwnerState(
            charter.trusting(charter.clientCas(), charter.pki().reading(other.charter().pki())),
            had.serverCa(),
            had.keys(),
            had.clients().joining(other.clients().revoked()),
            had.replicas(),
            had.journal(),
            had.witnessing()));
  }

  private static Replicas replicasFor(OwnerState joined, OwnerState side) {
    return Edition.of(side).equals(Edition.of(joined))
        ? side.replicas()
        : side.replicas().outdated();
  }
}
