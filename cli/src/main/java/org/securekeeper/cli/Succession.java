package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.Heir;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Makes or opens the folder of the new deployment that {@code rekey --to-owner} moves to. One that
 * it makes for a shared folder has the same members from its first moment, and no key service yet.
 */
record Succession(
    OwnerOptions options, NewPassphraseOptions passphrase, OwnerFolder old, Path place) {
  private static final List<String> FIRST_ERA =
      List.of("rekey", "the first era, from another deployment's data");

  /** Writes the data for the new folder, and saves {@code next} there. */
  interface Move {
    void to(OwnerFolder owner, OwnerState next, Secrets secrets)
        throws IOException, GeneralSecurityException;
  }

  /** Who will own the data, as a shared folder's permit says it. */
  String describe() throws IOException {
    if (!OwnerFolder.exists(place)) {
      return "to a new deployment of the same members";
    }
    if (Files.isSameFile(place, old.path())) {
      throw new BadInputException("--to-owner must name a folder apart from " + old.path() + ".");
    }
    try (OwnerFolder heir = OwnerFolder.openReadOnly(place)) {
      return "to the deployment %s, made beforehand, of %s"
          .formatted(
              heir.state().ownership(1).deployment(),
              councilOf(heir).map(Council::toString).orElse("one owner"));
    }
  }

  private static Optional<Council> councilOf(OwnerFolder folder) {
    return folder.joint().map(store -> store.chain().council().withServices(List.of()));
  }

  /** {@code verified} is whether the new deployment gets witnesses. */
  void handOver(Heir heir, boolean verified, Move move)
      throws IOException, GeneralSecurityException {
    Secrets made = OwnerFolder.exists(place) ? null : create(heir, verified);
    try (OwnerFolder owner = OwnerFolder.open(place)) {
      if (owner.state().witnessing().verified()) {
        throw new BadInputException(
            place + " was made with --witness. Name a new folder, and give --witness here.");
      }
      if (owner.joint().isPresent()) {
        prepare(owner, heir, made, verified);
      }
      OwnerState next = heir.inherit(owner.state());
      move.to(owner, next, made != null ? made : secretsOf(owner));
    }
    if (old.joint().isPresent()) {
      old.joint().get().spendPermit();
    }
  }

  private Secrets secretsOf(OwnerFolder heir) throws IOException, GeneralSecurityException {
    return heir.joint().isPresent() ? options.secrets(heir) : heir.secrets(passphrase::existing);
  }

  private Secrets create(Heir heir, boolean verified) throws IOException, GeneralSecurityException {
    Council council = councilOf(old).orElse(null);
    if (council == null) {
      return heir.create(passphrase.chosen(), null);
    }
    if (passphrase.areGiven()) {
      throw new BadInputException(
          "The new folder is shared among the same members, so it has no passphrase.");
    }
    return heir.create(null, new OwnerFolder.Sharing(council, verified ? FIRST_ERA : List.of()));
  }

  /** A shared folder takes over the old one's decisions only as its own members decide. */
  private void prepare(OwnerFolder owner, Heir heir, @Nullable Secrets made, boolean verified)
      throws IOException, GeneralSecurityException {
    if (old.joint().isEmpty()) {
      throw new BadInputException(
          "%s is shared, and %s is not. 'share' that first, and name a new folder here."
              .formatted(place, old.path()));
    }
    if (made != null) {
      options.join(owner.state().ownership(1).deployment());
    }
    options.attend(owner, true);
    if (made != null) {
      options.meeting(owner).store().unlock(made);
    }
    options.decide(owner, heir.inherit(owner.state()));
    if (verified) {
      options.requirePermit(owner, FIRST_ERA);
    }
  }
}
