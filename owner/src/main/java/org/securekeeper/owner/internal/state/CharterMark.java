package org.securekeeper.owner.internal.state;

import java.util.List;

/**
 * The charter that a shared folder's state is under.
 *
 * @param number from 1; 0 if the folder has one owner
 * @param unentered the hashes of the latest charters, up to this one, that a verified history lacks
 */
public record CharterMark(int number, String hash, List<String> unentered) {
  public static final CharterMark NONE = new CharterMark(0, "", List.of());

  public CharterMark {
    unentered = List.copyOf(unentered);
  }
}
