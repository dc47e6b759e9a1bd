package org.securekeeper.client.internal.receipt;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A text and its signatures, as in c2sp.org/signed-note. None has been checked yet.
 *
 * @param text what was signed, with its final newline
 */
record SignedNote(String text, List<Line> signatures) {
  static final String DASH = "— ";
  static final int MAX_SIGNATURES = 100;

  /** One signature. A name and an id together identify a key. */
  record Line(String name, int keyId, byte[] signature) {}

  static SignedNote parse(String note) throws MalformedException {
    SavedText.checkSize(note.length(), SavedText.MIB, "a checkpoint");
    if (note.chars().anyMatch(c -> c < ' ' && c != '\n')) {
      throw new MalformedException("The checkpoint has a control character.");
    }
    int end = note.lastIndexOf("\n\n");
    if (end < 0 || end + 2 == note.length()) {
      throw new MalformedException("The checkpoint does not end with signatures.");
    }
    List<Line> signatures = new ArrayList<>();
    for (String line : note.substring(end + 2).lines().toList()) {
      if (signatures.size() == MAX_SIGNATURES) {
        throw new MalformedException(
            "The limit for a checkpoint is " + MAX_SIGNATURES + " signatures.");
      }
      signatures.add(line(line, "Signature " + (signatures.size() + 1) + " of the checkpoint"));
    }
    return new SignedNote(note.substring(0, end + 1), signatures);
  }

  private static Line line(String line, String what) throws MalformedException {
    String[] words = line.split(" ", -1);
    if (!line.startsWith(DASH) || words.length != 3 || words[1].isEmpty()) {
      throw new MalformedException(what + " is not a dash, a name and a value.");
    }
    byte[] value = Tokens.base64(words[2], what);
    if (value.length <= Integer.BYTES) {
      throw new MalformedException(what + " is cut short.");
    }
    byte[] signature = Arrays.copyOfRange(value, Integer.BYTES, value.length);
    return new Line(words[1], ByteBuffer.wrap(value).getInt(), signature);
  }
}
