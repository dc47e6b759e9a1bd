package org.securekeeper.attest;

import java.math.BigInteger;
import java.security.cert.X509Certificate;
import java.util.Optional;
import org.securekeeper.attest.AttestationException.Reason;

/** Just enough DER to read the certificate extensions that the JDK leaves opaque. */
final class Der {
  static final int INTEGER = 0x02;
  static final int OCTET_STRING = 0x04;
  static final int OID = 0x06;
  static final int SEQUENCE = 0x30;

  private static final int LONG_FORM = 0x80;

  private Der() {}

  /** Takes the next element, which must have {@code tag}, and returns its contents. */
  static Cursor read(Cursor in, int tag) throws AttestationException {
    if (in.u8() != tag) {
      throw in.malformed("unexpected DER tag");
    }
    int length = in.u8();
    if (length < LONG_FORM) {
      return in.slice(length);
    }
    int size = length - LONG_FORM;
    if (size < 1 || size > 4) {
      throw in.malformed("unsupported DER length");
    }
    return in.slice(in.bigEndian(size));
  }

  /** Takes an INTEGER from 0 to {@code max}. */
  static int unsigned(Cursor in, int max) throws AttestationException {
    byte[] bytes = read(in, INTEGER).rest();
    if (bytes.length == 0
        || bytes[0] < 0
        || new BigInteger(bytes).compareTo(BigInteger.valueOf(max)) > 0) {
      throw in.malformed("a number is out of range");
    }
    return new BigInteger(bytes).intValue();
  }

  /** Returns the value of an extension, which failures call {@code subject}. */
  static Optional<Cursor> extension(
      X509Certificate certificate, String oid, Reason reason, String subject)
      throws AttestationException {
    byte[] wrapped = certificate.getExtensionValue(oid);
    return wrapped == null
        ? Optional.empty()
        : Optional.of(read(new Cursor(wrapped, reason, subject), OCTET_STRING));
  }
}
