package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.Base;

/**
 * The excerpts of an ensemble's replicas, of which one has the ensemble's final history.
 *
 * @param dead the ids of the replicas that the owner has said will never run again
 */
record Excerpts(List<Excerpt> all, Set<Long> dead) {
  private static final String REMEDY = " Let ZooKeeper run, and begin again with a new base.";

  /** Every file in {@code source} that is not hidden, or {@code source} itself if it is a file. */
  static Excerpts read(Path source, Base base, Set<Long> dead) throws IOException {
    List<Excerpt> all = new ArrayList<>();
    for (Path file : files(source)) {
      all.add(readOne(file, base));
    }
    if (all.isEmpty()) {
      throw new BadInputException(
          source + " has no excerpts. Make one on each host with securekeeper backup --since.");
    }
    return new Excerpts(all, dead);
  }

  static List<Path> files(Path source) throws IOException {
    try (Stream<Path> files = Files.isDirectory(source) ? Files.list(source) : Stream.of(source)) {
      return files
          .filter(file -> !Layout.name(file).matches("\\..*|lost\\+found"))
          .sorted()
          .toList();
    }
  }

  static Excerpt readOne(Path file, Base base) throws IOException {
    Excerpt excerpt = Excerpt.read(file);
    if (!excerpt.base().equals(base.id())) {
      throw new BadInputException(file + " was made for another base.");
    }
    return excerpt;
  }

  /** Every voter and observer that any of the replicas knows of. */
  private Set<Long> members() {
    Set<Long> members = new TreeSet<>(ids(all));
    for (Excerpt excerpt : all) {
      members.addAll(excerpt.membership().voters());
      members.addAll(excerpt.membership().observers());
    }
    return members;
  }

  /**
   * The members that may still run. Any of them could join the new ensemble, or lead it, and so put
   * plaintext into it.
   */
  Set<Long> missing(boolean rehearsal) {
    Set<Long> missing = members();
    missing.removeAll(dead);
    ids(counted(rehearsal)).forEach(missing::remove);
    return missing;
  }

  private List<Excerpt> counted(boolean rehearsal) {
    return all.stream().filter(excerpt -> rehearsal || excerpt.stopped()).toList();
  }

  /** Refuses what no further excerpt could mend. */
  void requireOneEnsemble() throws IOException {
    Excerpt.Membership ensemble = all.get(0).membership();
    for (Excerpt excerpt : all) {
      if (!excerpt.membership().voters().equals(ensemble.voters())) {
        throw new BadInputException(
            "The replicas' zoo.cfg name different voters: %s and %s."
                .formatted(ensemble.voters(), excerpt.membership().voters()));
      }
    }
    if (!members().containsAll(dead)) {
      throw new BadInputException(
          "--without names %s, but the replicas are %s.".formatted(dead, members()));
    }
    if (ensemble.voters().stream().filter(id -> !dead.contains(id)).count() < ensemble.needed()) {
      throw new BadInputException(
          "The tail needs %d of the voters %s, and --without leaves fewer."
              .formatted(ensemble.needed(), ensemble.voters()));
    }
  }

  private static List<Long> ids(List<Excerpt> excerpts) {
    return excerpts.stream().map(excerpt -> excerpt.membership().id()).distinct().sorted().toList();
  }

  /**
   * The one that an election among these replicas would choose. Once a quorum has stopped, nothing
   * more can be committed, and the furthest of them has all that was.
   *
   * @param rehearsal whether replicas that still run count too
   */
  Excerpt elect(boolean rehearsal) throws IOException {
    List<Excerpt> voters = quorum(rehearsal);
    long furthest = voters.stream().mapToLong(Excerpt::position).max().orElseThrow();
    Excerpt winner =
        voters.stream()
            .filter(excerpt -> excerpt.position() == furthest)
            .max(
                Comparator.comparing((Excerpt excerpt) -> excerpt.flaw().isEmpty())
                    .thenComparing(Excerpt::size))
            .orElseThrow();
    if (!winner.flaw().isEmpty()) {
      throw new BadInputException(
          "Replica %d has come furthest, but %s.%s"
              .formatted(winner.membership().id(), winner.flaw(), REMEDY));
    }
    for (Excerpt other : voters) {
      if (other.flaw().isEmpty()) {
        requireAgreement(winner, other);
      }
    }
    return winner;
  }

  private List<Excerpt> quorum(boolean rehearsal) throws IOException {
    requireOneEnsemble();
    Set<Long> missing = missing(rehearsal);
    if (!missing.isEmpty()) {
      throw new BadInputException(
          "The tail needs excerpts from all replicas%s. There is none from %s. Name a replica with --without only if its host is dead."
              .formatted(rehearsal ? "" : ", made with --stopped after each had stopped", missing));
    }
    List<Excerpt> voters =
        counted(rehearsal).stream()
            .filter(excerpt -> excerpt.membership().voters().contains(excerpt.membership().id()))
            .toList();
    if (!rehearsal) {
      requireNoneAhead(voters);
    }
    return voters;
  }

  /** A replica that ran on cannot have entered an epoch that the stopped quorum does not know. */
  private void requireNoneAhead(List<Excerpt> stopped) throws IOException {
    long known = stopped.stream().mapToLong(Excerpt::epoch).max().orElseThrow();
    if (epoch() > known) {
      throw new BadInputException(
          "ZooKeeper has held an election since some of the excerpts were made. Stop it, and make them all again.");
    }
  }

  /** Two replicas that have the same transaction must have the same ones before it. */
  private static void requireAgreement(Excerpt winner, Excerpt other) throws IOException {
    Map<Long, Integer> places = new HashMap<>();
    for (Transaction transaction : winner.transactions()) {
      places.put(transaction.zxid(), places.size());
    }
    for (int place = 0; place < other.size(); place++) {
      long zxid = other.transactions().get(place).zxid();
      if (places.getOrDefault(zxid, place) != place) {
        throw new BadInputException(
            "The logs of replicas %d and %d differ before 0x%x.%s"
                .formatted(winner.membership().id(), other.membership().id(), zxid, REMEDY));
      }
    }
  }

  /** The highest that any replica has accepted. */
  long epoch() {
    return all.stream().mapToLong(Excerpt::epoch).max().orElseThrow();
  }
}
