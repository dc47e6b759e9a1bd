package org.securekeeper.attest;

import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * Evidence in a certificate, as interoperable RA-TLS has it: CBOR {@code 60000([evidence,
 * claims])}.
 */
public final class RaTls {
  /** The certificate extension that holds the value. */
  public static final String OID = "2.23.133.5.4.9";

  private static final byte[] TAG_AND_PAIR = Bytes.unhex("d9ea6082");

  // A byte string's first byte holds a length below 24, or says that 1, 2 or 4 bytes of it follow.
  private static final int STRING = 0x40;
  private static final int STRING_8 = 0x58;
  private static final int STRING_16 = 0x59;
  private static final int STRING_32 = 0x5a;

  /**
   * The two halves of the value, unverified.
   *
   * @param evidence for {@link EvidenceVerifier#verify}
   * @param claims for that and for {@link Claims#parse}
   */
  public record Value(byte[] evidence, byte[] claims) {}

  private RaTls() {}

  /** Returns the extension's raw value, without the OCTET STRING that X.509 puts around it. */
  public static byte[] encode(byte[] evidence, byte[] claims) {
    return Bytes.concat(TAG_AND_PAIR, head(evidence.length), evidence, head(claims.length), claims);
  }

  /**
   * Reads a raw value, accepting only the bytes that {@link #encode} gives.
   *
   * @throws AttestationException with {@link Reason#MALFORMED_EVIDENCE} for anything else
   */
  public static Value decode(byte[] value) throws AttestationException {
    Cursor in = new Cursor(value, Reason.MALFORMED_EVIDENCE, "RA-TLS extension");
    in.expect(TAG_AND_PAIR, "it is not a pair under CBOR tag 60000");
    byte[] evidence = string(in);
    byte[] claims = string(in);
    in.expectEnd();
    return new Value(evidence, claims);
  }

  /**
   * Reads the value in {@code certificate}.
   *
   * @throws AttestationException if it has none, or a malformed one
   */
  public static Value of(X509Certificate certificate) throws AttestationException {
    return decode(
        Der.extension(certificate, OID, Reason.MALFORMED_EVIDENCE, "RA-TLS extension")
            .orElseThrow(
                () ->
                    new AttestationException(
                        Reason.NO_EVIDENCE, "the certificate carries no RA-TLS evidence"))
            .rest());
  }

  private static byte[] head(int length) {
    if (length < STRING_8 - STRING) {
      return new byte[] {(byte) (STRING + length)};
    }
    if (length <= 0xff) {
      return new byte[] {STRING_8, (byte) length};
    }
    if (length <= 0xffff) {
      return ByteBuffer.allocate(3).put((byte) STRING_16).putShort((short) length).array();
    }
    return ByteBuffer.allocate(5).put((byte) STRING_32).putInt(length).array();
  }

  private static byte[] string(Cursor in) throws AttestationException {
    int first = in.u8();
    if (first < STRING || first > STRING_32) {
      throw in.malformed("a byte string is missing");
    }
    byte[] bytes =
        in.take(first < STRING_8 ? first - STRING : in.bigEndian(1 << (first - STRING_8)));
    if (head(bytes.length)[0] != first) {
      throw in.malformed("a length is not in its shortest form");
    }
    return bytes;
  }
}
