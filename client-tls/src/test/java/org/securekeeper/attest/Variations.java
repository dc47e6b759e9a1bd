package org.securekeeper.attest;

import static org.securekeeper.attest.AttestationException.Reason.*;
import static org.securekeeper.attest.TcbStatus.*;
import static org.securekeeper.attest.TestCertificates.keyPair;
import static org.securekeeper.attest.TestPki.SVN;
import static org.securekeeper.attest.TestPki.qeLevel;
import static org.securekeeper.attest.TestPki.tcbLevel;

import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Extension;
import org.securekeeper.attest.AttestationException.Reason;

/** Changes to a good {@link Scenario}, each with what {@link Scenario#POLICY} must make of it. */
final class Variations {
  // Where the parts of a quote begin, when it has 32 bytes of authentication data.
  private static final int REPORT = 48;
  private static final int SIGNATURE = 436;
  private static final int KEY = 500;
  private static final int QE_REPORT = 564;
  private static final int QE_SIGNATURE = 948;
  private static final int AUTH_DATA = 1014;
  private static final int CERTIFICATION_TYPE = 1046;

  private Variations() {}

  /** {@code outcome} is the {@link Reason} for refusal, or the {@link TcbStatus} accepted. */
  record Variation(String name, Enum<?> outcome, Consumer<Scenario> change) {
    Scenario scenario() {
      Scenario scenario = new Scenario();
      change.accept(scenario);
      return scenario;
    }
  }

  static Stream<Variation> all() {
    return Stream.of(
            quotes(), chains(), revocation(), dates(), quotingEnclave(), tcbInfo(), levels())
        .flatMap(List::stream);
  }

  private static List<Variation> quotes() {
    return List.of(
        of("nothing changed", UP_TO_DATE, s -> {}),
        of("a debug enclave", DEBUG_ENCLAVE, s -> s.debug = true),
        of("another quote version", MALFORMED_EVIDENCE, s -> s.flipQuoteByte(0)),
        of("another attestation key type", MALFORMED_EVIDENCE, s -> s.flipQuoteByte(2)),
        of("another TEE type", MALFORMED_EVIDENCE, s -> s.flipQuoteByte(4)),
        of("another vendor", MALFORMED_EVIDENCE, s -> s.flipQuoteByte(12)),
        of(
            "another certification type",
            MALFORMED_EVIDENCE,
            s -> s.flipQuoteByte(CERTIFICATION_TYPE)),
        of(
            "a quote cut short",
            MALFORMED_EVIDENCE,
            s -> s.editQuote = q -> Arrays.copyOf(q, q.length - 1)),
        of(
            "a byte after the quote",
            MALFORMED_EVIDENCE,
            s -> s.editQuote = q -> Arrays.copyOf(q, q.length + 1)),
        of("an altered header", QUOTE_SIGNATURE, s -> s.flipQuoteByte(REPORT - 1)),
        of("an altered measurement", QUOTE_SIGNATURE, s -> s.flipQuoteByte(REPORT + 64)),
        of("altered report data", QUOTE_SIGNATURE, s -> s.flipQuoteByte(REPORT + 383)),
        of("an altered quote signature", QUOTE_SIGNATURE, s -> s.flipQuoteByte(SIGNATURE)),
        of(
            "a quote signature of zeros",
            QUOTE_SIGNATURE,
            s -> s.editQuote = q -> ByteBuffer.wrap(q).put(SIGNATURE, new byte[64]).array()),
        of("an altered attestation key", ATTESTATION_KEY, s -> s.flipQuoteByte(KEY)),
        of(
            "a quote signed anew with a stranger's key",
            ATTESTATION_KEY,
            s -> s.editQuote = Variations::signAsStranger),
        of("altered authentication data", ATTESTATION_KEY, s -> s.flipQuoteByte(AUTH_DATA)),
        of("an altered QE report", QE_REPORT_SIGNATURE, s -> s.flipQuoteByte(QE_REPORT + 258)),
        of(
            "an altered QE report signature",
            QE_REPORT_SIGNATURE,
            s -> s.flipQuoteByte(QE_SIGNATURE)));
  }

  private static List<Variation> chains() {
    return List.of(
        of("another root", PCK_CHAIN, s -> s.root = new TestPki().root()),
        of(
            "a PCK CA that the root did not sign",
            PCK_CHAIN,
            s -> {
              TestPki other = new TestPki();
              s.pki.pckCa = other.pckCa;
              s.pki.pck = other.pck;
            }),
        of(
            "a PCK certificate that its CA did not sign",
            PCK_CHAIN,
            s -> s.pki.pck = new TestPki().pck),
        of(
            "a PCK issuer that is no CA",
            PCK_CHAIN,
            s ->
                s.pki.pckCa =
                    s.pki.root.issue("Test SGX PCK Processor CA", s.pki.pckCa.keys(), false)),
        of(
            "a PCK issuer of an unknown kind",
            PCK_CHAIN,
            s -> {
              s.pki.pckCa = s.pki.root.issue("Other CA", keyPair(), true);
              s.pki.pck = s.pki.pckCa.issue("PCK", keyPair(), false, TestPki.sgxExtension());
            }),
        of(
            "no SGX extension",
            PCK_CHAIN,
            s -> s.pki.pck = s.pki.pckCa.issue("PCK", keyPair(), false)),
        of(
            "an empty SGX extension",
            PCK_CHAIN,
            s ->
                s.pki.pck =
                    s.pki.pckCa.issue(
                        "PCK",
                        keyPair(),
                        false,
                        TestCertificates.extension(PckPlatform.OID, Bytes.unhex("3000")))),
        of(
            "expired certificates",
            PCK_CHAIN,
            s -> s.time = s.time.plus(TestCertificates.LIFETIME.multipliedBy(2))),
        of(
            "a TCB signer under another root",
            COLLATERAL_CHAIN,
            s -> s.pki.tcbSigner = new TestPki().tcbSigner),
        of("collateral signed by the PCK CA", COLLATERAL_CHAIN, s -> s.pki.tcbSigner = s.pki.pckCa),
        of(
            "collateral signed by the platform",
            COLLATERAL_CHAIN,
            s -> {
              s.pki.tcbSigner = s.pki.pck;
              s.editMember(
                  "qe_identity_issuer_chain",
                  old -> TestCertificates.pem(s.pki.pck, s.pki.pckCa, s.pki.root));
            }));
  }

  private static List<Variation> revocation() {
    Extension delta = new Extension(Extension.deltaCRLIndicator, true, Bytes.unhex("020101"));
    return List.of(
        of("a revoked platform", CERTIFICATE_REVOKED, s -> s.pki.revokePlatform()),
        of(
            "a revoked PCK CA",
            CERTIFICATE_REVOKED,
            s -> s.pki.revoked.add(s.pki.pckCa.certificate())),
        of(
            "a revoked TCB signer",
            CERTIFICATE_REVOKED,
            s -> s.pki.revoked.add(s.pki.tcbSigner.certificate())),
        of(
            "another platform revoked",
            UP_TO_DATE,
            s -> s.pki.revoked.add(new TestPki().pck.certificate())),
        of(
            "a forged root list",
            CRL_SIGNATURE,
            s -> s.replaceCrl("root_ca_crl", new TestPki().root)),
        of("a forged PCK list", CRL_SIGNATURE, s -> s.replaceCrl("pck_crl", new TestPki().pckCa)),
        of(
            "the other PCK CA's list",
            CRL_SIGNATURE,
            s ->
                s.replaceCrl(
                    "pck_crl", s.pki.root.issue("Test SGX PCK Platform CA", keyPair(), true))),
        of(
            "the root's list as the PCK list",
            CRL_SIGNATURE,
            s -> s.replaceCrl("pck_crl", s.pki.root)),
        of("a delta list", MALFORMED_COLLATERAL, s -> s.replaceCrl("pck_crl", s.pki.pckCa, delta)),
        of(
            "an empty file as the PCK list",
            MALFORMED_COLLATERAL,
            s -> s.editMember("pck_crl", old -> "")));
  }

  private static List<Variation> dates() {
    return List.of(
        of("an expired root list", COLLATERAL_DATE, s -> s.pki.rootCrlValidity = past(s)),
        of("an expired PCK list", COLLATERAL_DATE, s -> s.pki.pckCrlValidity = past(s)),
        of(
            "a PCK list from the future",
            COLLATERAL_DATE,
            s -> s.pki.pckCrlValidity = new Validity(s.time.plusSeconds(1), s.time.plusSeconds(9))),
        of(
            "expired TCB info",
            COLLATERAL_DATE,
            s -> s.pki.tcbInfo.put("nextUpdate", s.time.minusSeconds(1).toString())),
        of(
            "TCB info from the future",
            COLLATERAL_DATE,
            s -> s.pki.tcbInfo.put("issueDate", s.time.plusSeconds(1).toString())),
        of(
            "TCB info in its first second",
            UP_TO_DATE,
            s -> s.pki.tcbInfo.put("issueDate", s.time.toString())),
        of(
            "TCB info in its last second",
            UP_TO_DATE,
            s -> s.pki.tcbInfo.put("nextUpdate", s.time.toString())),
        of(
            "an expired QE identity",
            COLLATERAL_DATE,
            s -> s.pki.qeIdentity.put("nextUpdate", s.time.minusSeconds(1).toString())),
        of(
            "a QE identity from the future",
            COLLATERAL_DATE,
            s -> s.pki.qeIdentity.put("issueDate", s.time.plusSeconds(1).toString())));
  }

  private static List<Variation> quotingEnclave() {
    return List.of(
        of(
            "an altered QE identity",
            QE_IDENTITY_SIGNATURE,
            s -> s.editMember("qe_identity", json -> json + " ")),
        of(
            "the identity of another enclave",
            MALFORMED_COLLATERAL,
            s -> s.pki.qeIdentity.put("id", "QVE")),
        of("a QE of another signer", QE_IDENTITY, s -> s.pki.qeReport[128] ^= 1),
        of("a QE of another product", QE_IDENTITY, s -> s.pki.qeReport[256] = 2),
        of("a QE with another MISCSELECT", QE_IDENTITY, s -> s.pki.qeReport[16] = 1),
        of("a debug QE", QE_IDENTITY, s -> s.pki.qeReport[48] |= 2),
        of("a QE attribute outside the mask", UP_TO_DATE, s -> s.pki.qeReport[48] ^= 4),
        of("a QE below every level", TCB_LEVEL, s -> s.pki.qeReport[258] = SVN - 1),
        of("a QE above every level", UP_TO_DATE, s -> s.pki.qeReport[259] = (byte) 0x80),
        of("a revoked QE", TCB_STATUS, s -> s.pki.qeLevels(qeLevel(SVN, REVOKED))),
        of(
            "an outdated QE",
            OUT_OF_DATE,
            s ->
                s.pki.qeLevels(
                    qeLevel(SVN + 1, UP_TO_DATE),
                    qeLevel(SVN, OUT_OF_DATE, "SA-1"),
                    qeLevel(SVN - 1, REVOKED))),
        of(
            "an outdated QE on a platform that needs configuration",
            OUT_OF_DATE_CONFIGURATION_NEEDED,
            s -> {
              s.pki.tcbStatus(CONFIGURATION_NEEDED);
              s.pki.qeLevels(qeLevel(SVN, OUT_OF_DATE));
            }));
  }

  private static List<Variation> tcbInfo() {
    return List.of(
        of(
            "altered TCB info",
            TCB_INFO_SIGNATURE,
            s -> {
              s.pki.tcbStatus(OUT_OF_DATE);
              s.editMember("tcb_info", json -> json.replace("OutOfDate", "UpToDate"));
            }),
        of(
            "TCB info of another FMSPC",
            TCB_INFO_PLATFORM,
            s -> s.pki.tcbInfo.put("fmspc", "00906ED50001")),
        of("TCB info of another PCE", TCB_INFO_PLATFORM, s -> s.pki.tcbInfo.put("pceId", "0001")),
        of("TCB info for TDX", MALFORMED_COLLATERAL, s -> s.pki.tcbInfo.put("id", "TDX")),
        of("TCB info of version 2", MALFORMED_COLLATERAL, s -> s.pki.tcbInfo.put("version", 2)),
        of("TCB info of another type", MALFORMED_COLLATERAL, s -> s.pki.tcbInfo.put("tcbType", 1)),
        of(
            "an unknown status",
            MALFORMED_COLLATERAL,
            s -> s.pki.tcbLevels(tcbLevel(SVN, SVN, UP_TO_DATE).put("tcbStatus", "Fine"))),
        of(
            "a level of 15 components",
            MALFORMED_COLLATERAL,
            s -> s.pki.tcbInfo.withArray("/tcbLevels/0/tcb/sgxtcbcomponents").remove(15)));
  }

  private static List<Variation> levels() {
    return List.of(
        of("a revoked TCB level", TCB_STATUS, s -> s.pki.tcbStatus(REVOKED)),
        of(
            "a level with advisories",
            SW_HARDENING_NEEDED,
            s -> s.pki.tcbStatus(SW_HARDENING_NEEDED, "SA-1", "SA-2")),
        of(
            "a platform below every level",
            TCB_LEVEL,
            s -> s.pki.tcbLevels(tcbLevel(SVN + 1, SVN, UP_TO_DATE))),
        of(
            "a PCE below the best level",
            OUT_OF_DATE,
            s ->
                s.pki.tcbLevels(
                    tcbLevel(SVN, SVN + 1, UP_TO_DATE),
                    tcbLevel(SVN, SVN, OUT_OF_DATE),
                    tcbLevel(1, 1, REVOKED))),
        of(
            "only the last component below the best level",
            OUT_OF_DATE,
            s -> {
              s.pki.tcbLevels(tcbLevel(SVN - 1, SVN, UP_TO_DATE), tcbLevel(1, 1, OUT_OF_DATE));
              s.pki.tcbInfo.withObject("/tcbLevels/0/tcb/sgxtcbcomponents/15").put("svn", SVN + 1);
            }),
        of(
            "levels out of order",
            UP_TO_DATE,
            s -> s.pki.tcbLevels(tcbLevel(1, 1, OUT_OF_DATE), tcbLevel(SVN, SVN, UP_TO_DATE))));
  }

  private static byte[] signAsStranger(byte[] quote) {
    KeyPair keys = keyPair();
    return ByteBuffer.wrap(quote)
        .put(SIGNATURE, TestCertificates.sign(keys, Arrays.copyOf(quote, REPORT + Report.SIZE)))
        .put(KEY, P256.encode(keys.getPublic()), 1, 64)
        .array();
  }

  private static Validity past(Scenario s) {
    return new Validity(s.time.minusSeconds(9), s.time.minusSeconds(1));
  }

  private static Variation of(String name, Enum<?> outcome, Consumer<Scenario> change) {
    return new Variation(name, outcome, change);
  }
}
