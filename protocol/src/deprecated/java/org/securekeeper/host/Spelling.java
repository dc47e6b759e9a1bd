package org.securekeeper.host;

import java.util.Collection;

/** Finds the word that was meant. */
@Deprecated
public final class Spelling {
  private Spelling() {}

  public static String closest(String word, Collection<String> known) {
    return org.securekeeper.protocol.internal.Spelling.closest(word, known);
  }
}
