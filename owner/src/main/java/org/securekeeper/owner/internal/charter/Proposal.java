package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * One step from a charter to the next. Once applied, its hash is that charter's.
 *
 * @param number of the charter that it makes
 * @param follows the hash of its parent; empty for the first
 * @param proposer a member's name; empty if nobody was present
 * @param made by the clock of whoever wrote it
 */
public record Proposal(
    int format,
    String deployment,
    int number,
    String follows,
    Kind kind,
    String proposer,
    String made,
    List<Clauses.Difference> changes) {

  /** Who must sign it. */
  public enum Kind {
    /** The first charter. The deployment's key signs it, which ties it to the deployment's id. */
    FOUNDING,
    /** A threshold of the parent's members sign it. */
    PROPOSAL,
    /** What a command has made under the parent's permit. The deployment's key signs it. */
    OUTCOME
  }

  /**
   * Long enough that nobody finds two proposals with one id, to show one and have the other signed.
   */
  static final int ID_DIGITS = 32;

  static final String ID = "[0-9a-f]{" + ID_DIGITS + "}";
  static final String FOLDER = "proposals";
  static final String FILE = "proposal.json";

  public String hash() {
    return Sha256.hex(Documents.compact(this));
  }

  /** Names it, and its folder. */
  public String id() {
    return hash().substring(0, ID_DIGITS);
  }

  static Path folderOf(Path owner, String hashOrId) {
    return owner.resolve(FOLDER).resolve(hashOrId.substring(0, ID_DIGITS));
  }

  /** Refuses one that is not what its folder's name promises. */
  static Proposal read(Path folder) throws IOException {
    Proposal read = Documents.read(folder.resolve(FILE), Proposal.class);
    if (!folder.endsWith(read.id())) {
      throw new DamagedFileException(
          folder.resolve(FILE) + " has been edited: its hash is no longer the one that names it.");
    }
    return read;
  }

  /** Whether it changes the members or their threshold, so that the secrets must be split anew. */
  public boolean splitsSecrets() throws BadInputException {
    for (Clauses.Difference change : changes) {
      if (Clause.of(change.clause()).splitsSecrets()) {
        return true;
      }
    }
    return false;
  }
}
