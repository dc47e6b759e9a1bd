package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Seen;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** All that the members of a shared folder have signed, and their shares. Anyone can verify it. */
public record Governance(CharterChain chain, Custody custody, SignedRevocations revocations) {
  public static final String SECRETS = "secrets.json";

  public static Governance read(Path owner) throws IOException {
    return of(CharterChain.read(owner), SignedRevocations.NONE);
  }

  /** The same where this is known. It refuses a folder that has lost anything since. */
  public Governance reread() throws IOException {
    Governance next = of(chain.reread(), revocations);
    next.requireAll(seen(), "The key service");
    return next;
  }

  /** Replacing secrets.json is what puts new members in force, so it may be one step ahead. */
  private static Governance of(CharterChain marked, SignedRevocations known) throws IOException {
    Path file = marked.owner().resolve(SECRETS);
    Signed signed = Signed.read(file);
    if (!signed.isBy(marked.deploymentKey(), Custody.KIND, marked.deployment())) {
      throw new DamagedFileException(file + " has been edited, or is of another deployment.");
    }
    Custody custody = signed.content(file, Custody.class);
    CharterChain chain =
        custody.charter().equals(marked.split()) ? marked : ahead(marked, custody, file);
    chain.requireSound(false);
    return new Governance(chain, custody, known.reread(chain));
  }

  private static CharterChain ahead(CharterChain marked, Custody custody, Path file)
      throws IOException {
    Path folder =
        custody.charter().matches("[0-9a-f]{64}")
            ? Proposal.folderOf(marked.owner(), custody.charter())
            : null;
    Proposal step = folder != null && Files.exists(folder) ? Proposal.read(folder) : null;
    if (step == null || !step.follows().equals(marked.hash()) || !step.splitsSecrets()) {
      throw new DamagedFileException(
          "%s has the shares of other members than those of charter %d. One of the two has been rolled back."
              .formatted(file, marked.number()));
    }
    return marked.followedBy(step);
  }

  /** Gives the members of {@code chain} their shares of a new key, in one step. */
  public static void split(CharterChain chain, Secrets secrets)
      throws IOException, GeneralSecurityException {
    Custody custody = Custody.split(secrets, chain.council(), chain.split());
    Documents.write(
        chain.owner().resolve(SECRETS),
        signerOf(chain.deployment(), secrets).sign(Custody.KIND, custody));
  }

  public static Signed.Signer signerOf(String deployment, Secrets secrets)
      throws GeneralSecurityException {
    return new Signed.Signer(deployment, Signed.DEPLOYMENT, Pem.privateKey(secrets.signingKey()));
  }

  public Council council() {
    return chain.council();
  }

  public Seen seen() {
    return new Seen(chain.number(), chain.hash(), revocations.ids());
  }

  /** Refuses this folder if it lacks something that {@code who} has seen. */
  public void requireAll(Seen seen, String who) throws RefusedException {
    if (!chain.has(seen.number(), seen.charter())) {
      throw new RefusedException(
          seen.number() > chain.number()
              ? "%s has seen charter %d, and %s ends at charter %d. It is an older copy, or has been rolled back."
                  .formatted(who, seen.number(), chain.owner(), chain.number())
              : "%s has seen another charter %d than %s has. Two proposals on one parent have been applied."
                  .formatted(who, seen.number(), chain.owner()));
    }
    for (String id : seen.revocations()) {
      if (!revocations.ids().contains(id)) {
        throw new RefusedException(
            "%s has seen the revocation %s, which %s lacks. It is an older copy, or the file has been removed."
                .formatted(who, id, chain.owner()));
      }
    }
  }

  public Decisions decisions() throws IOException {
    return new Decisions(
        StateClauses.stateIn(chain.clauses(), revocations.clients(), revocations.revokesCas()),
        StateClauses.unpinnedIn(chain.clauses()),
        chain.entries().stream().map(CharterChain.Entry::hash).toList(),
        chain.clauses().all(Clause.ABANDONED).keySet(),
        Clauses.NONE.after(chain.entries().get(0).step().changes()).lines(Clause.KEY_SETS).size());
  }

  /**
   * The charter that gives up the one with that hash, which another copy of the folder has applied.
   */
  public Clauses abandoning(String hash) throws BadInputException {
    if (!hash.matches("[0-9a-f]{64}")
        || chain.entries().stream().anyMatch(one -> one.hash().equals(hash))) {
      throw new BadInputException(
          "Give the 64 hex digits of a charter that this folder does not have.");
    }
    return chain
        .clauses()
        .with(Clause.ABANDONED, hash, List.of("what it has decided may be undone"));
  }
}
