package org.securekeeper.client.internal.receipt;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * The parts of a receipt's text, as in c2sp.org/tlog-proof. None has been checked yet.
 *
 * @param checkpoint a signed note, as it was before it was saved
 */
record TlogProof(byte[] extra, long index, List<byte[]> hashes, String checkpoint) {
  private static final String FORMAT = "c2sp.org/tlog-proof@";
  private static final String HEADER = FORMAT + "v1";

  /** No proof in a tree of 2^63 leaves is longer, and no checkpoint comes near it. */
  private static final int MAX_PARAGRAPH = 64;

  /** Skips what a tool such as zkCli printed before the first line and after the signatures. */
  static TlogProof parse(String text) throws MalformedException {
    Iterator<String> lines = SavedText.lines(text).iterator();
    skipPastHeader(lines);
    byte[] extra = Tokens.base64(valueOf("extra", lines), "The receipt's extra line");
    long index = Tokens.decimal(valueOf("index", lines), "The receipt's index");
    List<byte[]> hashes = new ArrayList<>();
    for (String line : paragraph(next(lines), lines)) {
      hashes.add(Tokens.hash(line, "Hash " + (hashes.size() + 1) + " of the receipt's proof"));
    }
    String checkpoint = String.join("\n", paragraph(nextFilled(lines), lines));
    return new TlogProof(extra, index, hashes, checkpoint + "\n\n" + signatures(lines));
  }

  private static void skipPastHeader(Iterator<String> lines) throws MalformedException {
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.endsWith(HEADER)) { // a prompt may stand before it
        return;
      }
      if (line.startsWith(FORMAT)) {
        throw new MalformedException("The receipt's format needs a newer release.");
      }
    }
    throw new MalformedException("This is not a receipt: it has no line " + HEADER + ".");
  }

  private static String valueOf(String name, Iterator<String> lines) throws MalformedException {
    String line = nextFilled(lines);
    if (!line.startsWith(name + " ")) {
      throw new MalformedException(
          "The receipt's " + name + " line is missing, or a long line has been wrapped.");
    }
    return line.substring(name.length() + 1);
  }

  /** The lines from {@code first} to the next empty one. */
  private static List<String> paragraph(String first, Iterator<String> lines)
      throws MalformedException {
    List<String> paragraph = new ArrayList<>();
    for (String line = first; !line.isEmpty(); line = next(lines)) {
      if (line.startsWith(SignedNote.DASH) || paragraph.size() == MAX_PARAGRAPH) {
        throw new MalformedException("The receipt lacks an empty line around its checkpoint.");
      }
      paragraph.add(line);
    }
    return paragraph;
  }

  private static String signatures(Iterator<String> lines) throws MalformedException {
    StringBuilder signatures = new StringBuilder();
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.contains(FORMAT)) {
        throw new MalformedException("There is more than one receipt. Give each its own file.");
      }
      if (line.startsWith(SignedNote.DASH)) {
        signatures.append(line).append('\n');
      }
    }
    if (signatures.isEmpty()) {
      throw new MalformedException(
          "The receipt has no line that starts with an em dash, as a signature does. It is cut"
              + " short, or was not saved as UTF-8.");
    }
    return signatures.toString();
  }

  private static String nextFilled(Iterator<String> lines) throws MalformedException {
    String line = next(lines);
    while (line.isEmpty()) {
      line = next(lines);
    }
    return line;
  }

  private static String next(Iterator<String> lines) throws MalformedException {
    if (!lines.hasNext()) {
      throw new MalformedException("The receipt is cut short.");
    }
    return lines.next();
  }
}
