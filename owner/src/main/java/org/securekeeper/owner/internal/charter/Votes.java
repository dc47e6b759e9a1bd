package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * The signatures in a proposal's folder. Each is a file of its own, so git can merge them.
 *
 * @param times when each member signed, by their own clock
 * @param flaws a sentence for each file that does not count
 */
public record Votes(SortedMap<String, String> times, List<String> flaws) {
  static final Votes NONE = new Votes(Collections.emptySortedMap(), List.of());

  /** What a member says of a proposal. */
  enum Word {
    APPROVAL("approved-by-"),
    WITHDRAWAL("withdrawn-by-");

    private final String prefix;

    Word(String prefix) {
      this.prefix = prefix;
    }

    Path fileIn(Path folder, String signer) {
      return folder.resolve(
          signer.equals(Signed.DEPLOYMENT) ? "signature.json" : prefix + signer + ".json");
    }

    void write(Path folder, Proposal proposal, Signed.Signer signer)
        throws IOException, GeneralSecurityException {
      Vote vote =
          new Vote(proposal.hash(), Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
      Documents.write(fileIn(folder, signer.name()), signer.sign(toString(), vote));
    }

    /** Returns its time. */
    String read(Path folder, Proposal proposal, String signer, PublicKey key) throws IOException {
      Path file = fileIn(folder, signer);
      Signed signed = Signed.read(file);
      if (!signed.signer().equals(signer) || !signed.isBy(key, toString(), proposal.deployment())) {
        throw new DamagedFileException(
            "%s is no %s that %s has signed.".formatted(file, this, signer));
      }
      Vote vote = signed.content(file, Vote.class);
      if (!vote.proposal.equals(proposal.hash())) {
        throw new DamagedFileException(
            "%s is replayed: it is %s's %s of another proposal, %s."
                .formatted(file, signer, this, vote.proposal));
      }
      return vote.time;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private record Vote(String proposal, String time) {}

  /** {@code council} is that of the proposal's parent. */
  static Votes count(Path folder, Proposal proposal, Word word, Council council)
      throws IOException {
    SortedMap<String, String> times = new TreeMap<>();
    List<String> flaws = new ArrayList<>();
    for (Path file : Documents.in(folder, word.prefix + Card.NAME + "\\.json")) {
      String name = file.getFileName().toString().replaceFirst(word.prefix + "(.*)\\.json", "$1");
      Card member = council.member(name).orElse(null);
      try {
        if (member == null) {
          flaws.add("%s does not count, since %s is no member.".formatted(file, name));
        } else {
          times.put(name, word.read(folder, proposal, name, member.key()));
        }
      } catch (DamagedFileException e) {
        flaws.add(String.valueOf(e.getMessage()));
      }
    }
    return new Votes(times, flaws);
  }

  /** A withdrawal cannot undo a charter, or one member could undo any. But it is told. */
  Votes noting(Votes withdrawals, Proposal applied) {
    List<String> all = new ArrayList<>(flaws);
    withdrawals.times.forEach(
        (member, time) ->
            all.add(
                "%s withdrew from proposal %s at %s, and it is a charter all the same."
                    .formatted(member, applied.id(), time)));
    return new Votes(times, all);
  }

  Votes without(Votes withdrawals) {
    SortedMap<String, String> rest = new TreeMap<>(times);
    rest.keySet().removeAll(withdrawals.times.keySet());
    return new Votes(rest, Stream.concat(flaws.stream(), withdrawals.flaws.stream()).toList());
  }

  /** Who has approved, how many are missing, and what does not count. */
  public String shortfall(Council council) {
    return String.join(" ", council.shortfall(times.keySet(), "approved"), String.join(" ", flaws))
        .strip();
  }
}
