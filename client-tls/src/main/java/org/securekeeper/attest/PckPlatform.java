package org.securekeeper.attest;

import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * What a PCK certificate's SGX extension certifies about its platform.
 *
 * @param id the platform provisioning id (PPID), which no two machines share
 * @param fmspc the processor family, model and stepping, and the platform type
 * @param pceId which provisioning certification enclave (PCE) holds the key
 * @param components the security versions of the 16 TCB components
 * @param pceSvn the PCE's security version
 */
record PckPlatform(byte[] id, byte[] fmspc, byte[] pceId, int[] components, int pceSvn) {
  static final String OID = "1.2.840.113741.1.13.1";
  static final int COMPONENTS = 16;

  /** {@link #OID} in DER. Each field's OID adds one-byte arcs to it. */
  private static final String FIELD = "2a864886f84d010d01";

  private static final String PPID = FIELD + "01";
  private static final String TCB = FIELD + "02";
  private static final String PCE_SVN = TCB + "11";
  private static final String PCE_ID = FIELD + "03";
  private static final String FMSPC = FIELD + "04";

  static PckPlatform of(X509Certificate pck) throws AttestationException {
    Cursor extension =
        Der.extension(pck, OID, Reason.PCK_CHAIN, "SGX extension")
            .orElseThrow(
                () ->
                    new AttestationException(
                        Reason.PCK_CHAIN, "the PCK certificate has no SGX extension"));
    Map<String, Cursor> fields = fields(extension);
    Map<String, Cursor> tcb = fields(field(fields, TCB));
    int[] components = new int[COMPONENTS];
    for (int i = 0; i < COMPONENTS; i++) {
      components[i] =
          Der.unsigned(field(tcb, TCB + HexFormat.of().toHexDigits((byte) (i + 1))), 0xff);
    }
    return new PckPlatform(
        octets(field(fields, PPID), 16),
        octets(field(fields, FMSPC), 6),
        octets(field(fields, PCE_ID), 2),
        components,
        Der.unsigned(field(tcb, PCE_SVN), 0xffff));
  }

  /** Reads a sequence of (OID, value) pairs. */
  private static Map<String, Cursor> fields(Cursor in) throws AttestationException {
    Map<String, Cursor> fields = new HashMap<>();
    Cursor pairs = Der.read(in, Der.SEQUENCE);
    while (!pairs.atEnd()) {
      Cursor pair = Der.read(pairs, Der.SEQUENCE);
      if (fields.put(Bytes.hex(Der.read(pair, Der.OID).rest()), pair) != null) {
        throw in.malformed("a field is repeated");
      }
    }
    return fields;
  }

  private static Cursor field(Map<String, Cursor> fields, String oid) throws AttestationException {
    Cursor value = fields.get(oid);
    if (value == null) {
      throw new AttestationException(
          Reason.PCK_CHAIN, "the PCK certificate's SGX extension lacks field " + oid);
    }
    return value;
  }

  private static byte[] octets(Cursor in, int size) throws AttestationException {
    Cursor contents = Der.read(in, Der.OCTET_STRING);
    byte[] bytes = contents.take(size);
    contents.expectEnd();
    return bytes;
  }
}
