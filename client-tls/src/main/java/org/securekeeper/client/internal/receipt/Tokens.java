package org.securekeeper.client.internal.receipt;

import java.util.Base64;
import java.util.regex.Pattern;

/** The values that C2SP's text formats are made of. {@code what} starts a failure's sentence. */
final class Tokens {
  private static final Pattern DECIMAL = Pattern.compile("0|[1-9][0-9]{0,17}");

  private Tokens() {}

  static long decimal(String token, String what) throws MalformedException {
    if (!DECIMAL.matcher(token).matches()) {
      throw new MalformedException(what + " is not a decimal number of at most 18 digits.");
    }
    return Long.parseLong(token);
  }

  static byte[] base64(String token, String what) throws MalformedException {
    try {
      return Base64.getDecoder().decode(token);
    } catch (IllegalArgumentException e) {
      throw new MalformedException(what + " is not in base64.");
    }
  }

  static byte[] hash(String token, String what) throws MalformedException {
    byte[] hash = base64(token, what);
    if (hash.length != Sha256.BYTES) {
      throw new MalformedException(what + " does not have 32 bytes.");
    }
    return hash;
  }
}
