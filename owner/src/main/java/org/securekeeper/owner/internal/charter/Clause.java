package org.securekeeper.owner.internal.charter;

import java.util.Locale;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The kinds of clause that a charter has. docs/stored-format.md gives the lines of each. */
public enum Clause {
  OWNERS(false, Change.NEVER),
  THRESHOLD(false, Change.BY_PROPOSAL),
  MEMBER(true, Change.BY_PROPOSAL),
  SERVICE(true, Change.BY_PROPOSAL),
  PLATFORM(false, Change.BY_OUTCOME),
  MEASUREMENT(true, Change.BY_PROPOSAL),
  SETTING(true, Change.BY_PROPOSAL),
  POLICY(false, Change.BY_PROPOSAL),
  CLIENT_CA(true, Change.BY_PROPOSAL),
  CLIENT_CA_KEY(true, Change.BY_PROPOSAL),
  CRL(true, Change.BY_PROPOSAL),
  CLIENT(true, Change.BY_PROPOSAL),
  REPLICA(true, Change.BY_PROPOSAL),
  MACHINE(true, Change.BY_PROPOSAL),
  SERVER_CA(false, Change.BY_EITHER),
  SERVER_CA_CHAIN(false, Change.BY_EITHER),
  KEY_SETS(false, Change.BY_OUTCOME),
  WITNESSES(false, Change.BY_OUTCOME),
  HISTORY(false, Change.BY_OUTCOME),
  ABANDONED(true, Change.BY_PROPOSAL),
  PERMIT(false, Change.BY_EITHER);

  private enum Change {
    NEVER,
    BY_PROPOSAL,
    BY_OUTCOME,
    BY_EITHER
  }

  /** Whether a charter can have many, each with a subject after the kind in its name. */
  private final boolean many;

  private final Change change;

  Clause(boolean many, Change change) {
    this.many = many;
    this.change = change;
  }

  /** The kind of the clause with that name, such as "member alice". */
  static Clause of(String name) throws BadInputException {
    for (Clause kind : values()) {
      if (kind.many ? name.startsWith(kind + " ") : name.equals(kind.toString())) {
        return kind;
      }
    }
    throw new BadInputException("it has a clause that this release does not know");
  }

  String subjectOf(String name) {
    return many ? name.substring(toString().length() + 1) : "";
  }

  String nameWith(String subject) {
    return many ? this + " " + subject : toString();
  }

  boolean changesByProposal() {
    return change == Change.BY_PROPOSAL || change == Change.BY_EITHER;
  }

  boolean changesByOutcome() {
    return change == Change.BY_OUTCOME || change == Change.BY_EITHER;
  }

  /** Whether a change of it needs a new split of the secrets. */
  boolean splitsSecrets() {
    return this == MEMBER || this == THRESHOLD;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
