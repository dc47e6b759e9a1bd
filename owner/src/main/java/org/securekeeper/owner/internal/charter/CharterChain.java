package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * The charters of a shared folder, each verified against the one before. Reading it takes no key
 * and no lock, since files are only ever added.
 */
public final class CharterChain {
  private static final String FOLDER = "charter";

  /** One charter: the step that made it, and who approved that. */
  public record Entry(Proposal step, String hash, Votes votes) {}

  /** The file that puts a proposal in force. Whoever applies it writes the same bytes. */
  private record Applied(int format, String hash) {}

  private final Path owner;
  private final List<Entry> entries;
  private final Clauses clauses;
  private final Council council;

  /** The hash of the last charter that chose the members. */
  private final String split;

  private CharterChain(
      Path owner, List<Entry> entries, Clauses clauses, Council council, String split) {
    this.owner = owner;
    this.entries = entries;
    this.clauses = clauses;
    this.council = council;
    this.split = split;
  }

  private static CharterChain empty(Path owner) {
    return new CharterChain(
        owner, List.of(), Clauses.NONE, new Council(0, List.of(), List.of()), "");
  }

  /** How many charters the folder's files claim. */
  public static int claimedIn(Path owner) throws IOException {
    List<Path> files = Documents.in(owner.resolve(FOLDER), "[0-9]{8}\\.json");
    return files.isEmpty()
        ? 0
        : Integer.parseInt(files.get(files.size() - 1).getFileName().toString(), 0, 8, 10);
  }

  /** Writes the first charter. {@code permit} is usually empty. */
  public static CharterChain found(
      Path owner, OwnerState state, Council council, List<String> permit, Signed.Signer deployment)
      throws IOException, GeneralSecurityException {
    Clauses first = StateClauses.founding(state, council).with(Clause.PERMIT, permit);
    return empty(owner).signing(Proposal.Kind.FOUNDING, first, deployment);
  }

  /** Writes what a command has made under the permit, and uses that up. */
  public CharterChain withOutcome(Clauses next, Signed.Signer deployment)
      throws IOException, GeneralSecurityException {
    return signing(Proposal.Kind.OUTCOME, next.with(Clause.PERMIT, List.of()), deployment);
  }

  private CharterChain signing(Proposal.Kind kind, Clauses next, Signed.Signer deployment)
      throws IOException, GeneralSecurityException {
    Proposal step = draft(deployment.deployment(), kind, "", next);
    Path folder = Proposal.folderOf(owner, step.id());
    Documents.write(folder.resolve(Proposal.FILE), step);
    Votes.Word.APPROVAL.write(folder, step, deployment);
    CharterChain longer = followedBy(step);
    longer.mark();
    return longer;
  }

  Proposal draft(String deployment, Proposal.Kind kind, String proposer, Clauses next) {
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    return new Proposal(
        Json.FORMAT,
        deployment,
        number() + 1,
        hash(),
        kind,
        proposer,
        now,
        clauses.differencesTo(next));
  }

  /** Verifies every charter of that folder. */
  public static CharterChain read(Path owner) throws IOException {
    return empty(owner).readOn(Math.max(1, claimedIn(owner)));
  }

  /**
   * As {@link #read}. While the folder has this one's last charter, only later ones are verified.
   */
  CharterChain reread() throws IOException {
    boolean goesOn = Files.exists(fileOf(number())) && hashAt(number()).equals(hash());
    return goesOn ? readOn(claimedIn(owner)) : read(owner);
  }

  private CharterChain readOn(int last) throws IOException {
    CharterChain chain = this;
    for (int number = number() + 1; number <= last; number++) {
      try {
        String hash = hashAt(number);
        Proposal step = Proposal.read(Proposal.folderOf(owner, hash));
        if (!step.hash().equals(hash)) {
          throw new DamagedFileException(fileOf(number) + " has been edited.");
        }
        chain = chain.followedBy(step);
      } catch (NoSuchFileException e) {
        throw new DamagedFileException(
            "Charter %d does not verify. There is no file %s.".formatted(number, e.getFile()), e);
      } catch (DamagedFileException | BadInputException e) {
        throw new DamagedFileException(
            "Charter %d does not verify. %s".formatted(number, e.getMessage()), e);
      }
    }
    return chain;
  }

  private Path fileOf(int number) {
    return owner.resolve(FOLDER).resolve("%08d.json".formatted(number));
  }

  private String hashAt(int number) throws IOException {
    String hash = Documents.read(fileOf(number), Applied.class).hash;
    if (!hash.matches("[0-9a-f]{64}")) {
      throw new DamagedFileException(fileOf(number) + " has been edited.");
    }
    return hash;
  }

  /** Puts the last charter in force, unless it is. */
  public void mark() throws IOException {
    if (!Files.exists(fileOf(number()))) {
      Documents.write(fileOf(number()), new Applied(Json.FORMAT, hash()));
    }
  }

  /** Verifies the step and its signatures, and writes nothing. */
  public CharterChain followedBy(Proposal step) throws IOException {
    CharterChain next = tryOut(step);
    Path folder = Proposal.folderOf(owner, step.id());
    if (step.kind() != Proposal.Kind.PROPOSAL) {
      Votes.Word.APPROVAL.read(folder, step, Signed.DEPLOYMENT, next.deploymentKey());
      return next;
    }
    Votes votes = Votes.count(folder, step, Votes.Word.APPROVAL, council);
    if (votes.times().size() < council.threshold()) {
      throw new BadInputException(
          "Proposal %s has not passed. %s".formatted(step.id(), votes.shortfall(council)));
    }
    Votes withdrawals = Votes.count(folder, step, Votes.Word.WITHDRAWAL, council);
    return with(step, votes.noting(withdrawals, step), next.clauses, next.council);
  }

  /** As {@link #followedBy}, but whoever has signed. */
  CharterChain tryOut(Proposal step) throws IOException {
    requireParentOf(step);
    try {
      Clauses next = clauses.after(step.changes());
      Soundness.ofStep(step, clauses, next);
      CharterChain longer =
          with(step, Votes.NONE, next, hasCouncilOf(next) ? council : CouncilClauses.in(next));
      if (!step.deployment().equals(longer.deployment())) {
        throw new BadInputException("it is of another deployment");
      }
      return longer;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw unsound(step, e);
    }
  }

  private boolean hasCouncilOf(Clauses next) {
    return !entries.isEmpty()
        && Stream.of(Clause.THRESHOLD, Clause.MEMBER, Clause.SERVICE)
            .allMatch(kind -> clauses.all(kind).equals(next.all(kind)));
  }

  private CharterChain with(Proposal step, Votes votes, Clauses next, Council nextCouncil)
      throws BadInputException {
    String hash = step.hash();
    List<Entry> all = new ArrayList<>(entries);
    all.add(new Entry(step, hash, votes));
    return new CharterChain(owner, all, next, nextCouncil, step.splitsSecrets() ? hash : split);
  }

  private void requireParentOf(Proposal step) throws BadInputException {
    boolean first = step.kind() == Proposal.Kind.FOUNDING;
    if (step.number() == number() + 1
        && step.follows().equals(hash())
        && first == entries.isEmpty()) {
      return;
    }
    if (has(step.number(), step.hash())) {
      throw new BadInputException(
          "Proposal %s has been applied already, as charter %d."
              .formatted(step.id(), step.number()));
    }
    throw new BadInputException(
        has(step.number() - 1, step.follows()) && step.number() <= number()
            ? "Proposal %s is outdated: it follows charter %d, and so does proposal %s, which has been applied. Of two proposals on one parent only one can be. Propose it again."
                .formatted(step.id(), step.number() - 1, entries.get(step.number() - 1).step.id())
            : "Proposal %s follows a charter that this folder does not have.".formatted(step.id()));
  }

  /**
   * Checks the last charter as a whole, which takes time in proportion to its size.
   *
   * @param isOpen whether that is a proposal which is not in force yet
   */
  void requireSound(boolean isOpen) throws BadInputException {
    try {
      Soundness.ofWhole(clauses, number());
      if (isOpen) {
        Soundness.ofValues(head().step, clauses);
      }
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw unsound(head().step, e);
    }
  }

  /**
   * Parsers of certificates and names throw all kinds of things at bytes that were written by hand.
   */
  private static BadInputException unsound(Proposal step, Exception cause) {
    String why =
        cause instanceof BadInputException
            ? String.valueOf(cause.getMessage())
            : "a clause is malformed";
    return new BadInputException(
        "Proposal %s is not sound: %s.".formatted(step.id(), why.replaceFirst("\\.$", "")), cause);
  }

  /** Whether the charter with that number is the one with that hash. */
  public boolean has(int number, String hash) {
    return number >= 1 && number <= number() && entries.get(number - 1).hash.equals(hash);
  }

  public Path owner() {
    return owner;
  }

  /** Of the charter in force. */
  public int number() {
    return entries.size();
  }

  /** Of the charter in force. */
  public String hash() {
    return entries.isEmpty() ? "" : head().hash;
  }

  private Entry head() {
    return entries.get(entries.size() - 1);
  }

  /** The first comes first. */
  public List<Entry> entries() {
    return Collections.unmodifiableList(entries);
  }

  public Clauses clauses() {
    return clauses;
  }

  public Council council() {
    return council;
  }

  /** The hash of the last charter that chose the members. */
  public String split() {
    return split;
  }

  /** The deployment's id, in hex. */
  public String deployment() {
    return Sha256.hex(owners());
  }

  /** The public half of the signing key among the secrets. */
  public PublicKey deploymentKey() {
    return Crypto.keyOf(owners());
  }

  private byte[] owners() {
    return Clauses.decode(clauses.lines(Clause.OWNERS).get(0));
  }
}
