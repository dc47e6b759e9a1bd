package org.securekeeper.owner.internal.state;

import java.util.List;

/**
 * The charter that a shared folder's state is under.
 *
 * @param number from 1; 0 if the folder has one owner
 * @param unentered the hashes of the latest charters, up to this one, that a verified history lacks
 * @param foundingKeySet the key set that the folder had when it was shared
 */
public record CharterMark(int number, String hash, List<String> unentered, int foundingKeySet) {
  public static final CharterMark NONE = new CharterMark(0, "", List.of(), 0);

  public CharterMark {
    unentered = List.copyOf(unentered);
  }

  /**
   * Whether that set's payload keys derive from its number too. A clone that has not heard of a
   * rekey goes on rotating, and must not thereby hand the new set's keys to the old replicas.
   */
  public boolean separates(int keySet) {
    return number > 0 && keySet > foundingKeySet;
  }

  CharterMark entered() {
    return new CharterMark(number, hash, List.of(), foundingKeySet);
  }
}
