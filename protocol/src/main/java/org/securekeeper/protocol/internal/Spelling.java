package org.securekeeper.protocol.internal;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the word that was meant. */
public final class Spelling {
  private Spelling() {}

  public static String closest(String word, Collection<String> known) {
    String lower = word.toLowerCase(Locale.ROOT);
    return Collections.min(
        known, Comparator.comparingInt(other -> distance(lower, other.toLowerCase(Locale.ROOT))));
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int k = 1; k < row.length; k++) {
        int replaced = diagonal + (a.charAt(i) == b.charAt(k - 1) ? 0 : 1);
        diagonal = row[k];
        row[k] = Math.min(replaced, Math.min(row[k], row[k - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
