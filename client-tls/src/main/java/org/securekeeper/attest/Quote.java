package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * A DCAP version 3 SGX quote, parsed but not verified.
 *
 * @param signed the header and the enclave's report, which {@code signature} covers
 * @param attestationKey X and Y of the key that made {@code signature}
 * @param qeReport the quoting enclave's report, which binds the attestation key and {@code
 *     qeAuthData}
 * @param pckChain PEM: the certificate of the key that signed {@code qeReport}, its CA and the root
 */
record Quote(
    byte[] signed,
    Report report,
    byte[] signature,
    byte[] attestationKey,
    Report qeReport,
    byte[] qeReportSignature,
    byte[] qeAuthData,
    byte[] pckChain) {
  private static final int HEADER_SIZE = 48;
  private static final int VERSION = 3;
  private static final int KEY_TYPE_P256 = 2;
  private static final int TEE_TYPE_SGX = 0;
  private static final int CERTIFICATION_PCK_CHAIN = 5;
  private static final byte[] INTEL_VENDOR_ID = Bytes.unhex("939a7233f79c4ca9940a0db3957f0607");

  static Quote read(Cursor in) throws AttestationException {
    byte[] header = in.take(HEADER_SIZE);
    checkHeader(new Cursor(header, Reason.MALFORMED_EVIDENCE, "quote"));
    Report report = Report.read(in);
    Cursor proof = in.slice(in.littleEndian(4));
    byte[] signature = proof.take(P256.SIGNATURE_SIZE);
    byte[] attestationKey = proof.take(P256.POINT_SIZE - 1);
    Report qeReport = Report.read(proof);
    byte[] qeReportSignature = proof.take(P256.SIGNATURE_SIZE);
    byte[] qeAuthData = proof.take(proof.littleEndian(2));
    long certification = proof.littleEndian(2);
    if (certification != CERTIFICATION_PCK_CHAIN) {
      throw in.malformed(
          "the quote has certification data of type "
              + certification
              + ", not a PCK certificate chain; set up the host's quote provider library");
    }
    byte[] pckChain = proof.take(proof.littleEndian(4));
    proof.expectEnd();
    return new Quote(
        Bytes.concat(header, report.bytes()),
        report,
        signature,
        attestationKey,
        qeReport,
        qeReportSignature,
        qeAuthData,
        pckChain);
  }

  /** The platform's certificate, its CA's and the root. */
  List<X509Certificate> validChain(PinnedRoot root, Instant now) throws AttestationException {
    return root.validate(
        new String(pckChain, US_ASCII),
        3,
        now,
        Reason.PCK_CHAIN,
        "the quote's PCK certificate chain");
  }

  private static void checkHeader(Cursor header) throws AttestationException {
    expect(header, 2, VERSION, "version");
    expect(header, 2, KEY_TYPE_P256, "attestation key type");
    expect(header, 4, TEE_TYPE_SGX, "TEE type");
    header.take(4); // Two security versions; those that count are in the certified parts.
    header.expect(INTEL_VENDOR_ID, "the quoting enclave's vendor is not Intel");
  }

  private static void expect(Cursor header, int size, int wanted, String field)
      throws AttestationException {
    long value = header.littleEndian(size);
    if (value != wanted) {
      throw header.malformed("its " + field + " is " + value + ", not " + wanted);
    }
  }
}
