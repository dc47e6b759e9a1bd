package org.securekeeper.attest;

import java.util.Arrays;
import org.securekeeper.attest.AttestationException.Reason;

/** The bounds-checked reader that every untrusted binary format goes through. */
final class Cursor {
  private final byte[] bytes;
  private final Reason reason;
  private final String subject;
  private int position;

  /** Reads {@code bytes}; failures carry {@code reason} and call them {@code subject}. */
  Cursor(byte[] bytes, Reason reason, String subject) {
    this.bytes = bytes;
    this.reason = reason;
    this.subject = subject;
  }

  byte[] take(long count) throws AttestationException {
    if (count < 0 || count > bytes.length - position) {
      throw malformed("it is cut short");
    }
    int start = position;
    position += (int) count;
    return Arrays.copyOfRange(bytes, start, position);
  }

  /** Takes {@code count} bytes as a cursor of their own. */
  Cursor slice(long count) throws AttestationException {
    return new Cursor(take(count), reason, subject);
  }

  byte[] rest() throws AttestationException {
    return take(bytes.length - position);
  }

  int u8() throws AttestationException {
    return Byte.toUnsignedInt(take(1)[0]);
  }

  /** Takes an unsigned number of at most four bytes, most significant first. */
  long bigEndian(int size) throws AttestationException {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value = (value << 8) | u8();
    }
    return value;
  }

  /** Takes an unsigned number of at most four bytes, least significant first. */
  long littleEndian(int size) throws AttestationException {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value |= (long) u8() << (8 * i);
    }
    return value;
  }

  /** Takes {@code prefix} if it comes next, and says whether it did. */
  boolean skipIf(byte[] prefix) {
    int end = position + Math.min(prefix.length, bytes.length - position);
    if (!Arrays.equals(bytes, position, end, prefix, 0, prefix.length)) {
      return false;
    }
    position = end;
    return true;
  }

  void expect(byte[] prefix, String otherwise) throws AttestationException {
    if (!skipIf(prefix)) {
      throw malformed(otherwise);
    }
  }

  boolean atEnd() {
    return position == bytes.length;
  }

  void expectEnd() throws AttestationException {
    if (!atEnd()) {
      throw malformed("bytes follow its end");
    }
  }

  AttestationException malformed(String why) {
    return new AttestationException(reason, "malformed " + subject + ": " + why);
  }
}
