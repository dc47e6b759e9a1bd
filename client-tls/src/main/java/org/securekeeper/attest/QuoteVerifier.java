package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * Establishes, at the time {@code now}, that a quote comes from genuine hardware, and what Intel
 * says of that hardware. It judges by no collateral from before the TCB evaluation {@code
 * minEvaluation}, and applies no other policy.
 */
record QuoteVerifier(PinnedRoot root, CollateralSource source, Instant now, int minEvaluation) {
  TcbVerdict verify(Quote quote) throws AttestationException {
    List<X509Certificate> chain = quote.validChain(root, now);
    X509Certificate pck = chain.get(0);
    X509Certificate ca = chain.get(1);
    checkSignatures(quote, pck.getPublicKey());
    PckPlatform platform = PckPlatform.of(pck);

    // Only a quote that has come this far can cause a request for collateral.
    String fmspc = HexFormat.of().withUpperCase().formatHex(platform.fmspc());
    Collateral collateral =
        source.fetch(new CollateralSource.Request(fmspc, kindOf(ca), root.crlAddress()));

    RevocationList rootCrl =
        RevocationList.verify(
            collateral.rootCrl(), root.certificate(), now, "the root CA's revocation list");
    rootCrl.check(ca, "the PCK CA's certificate");
    RevocationList.verify(collateral.pckCrl(), ca, now, "the PCK revocation list")
        .check(pck, "the platform's PCK certificate");

    Json identity =
        open(
            collateral.qeIdentity(),
            rootCrl,
            Reason.QE_IDENTITY_SIGNATURE,
            "quoting enclave identity");
    Json info = open(collateral.tcbInfo(), rootCrl, Reason.TCB_INFO_SIGNATURE, "TCB info");
    return TcbInfo.judge(info, platform)
        .withQuotingEnclave(QeIdentity.judge(identity, quote.qeReport()));
  }

  /** Follows the signatures from the platform's key down to the enclave's report. */
  private static void checkSignatures(Quote quote, PublicKey pckKey) throws AttestationException {
    if (!P256.verifies(pckKey, quote.qeReport().bytes(), quote.qeReportSignature())) {
      throw new AttestationException(
          Reason.QE_REPORT_SIGNATURE,
          "the quoting enclave's report is not signed by the platform's PCK key");
    }
    byte[] binding = Report.dataFor(Bytes.concat(quote.attestationKey(), quote.qeAuthData()));
    if (!Arrays.equals(binding, quote.qeReport().data())) {
      throw new AttestationException(
          Reason.ATTESTATION_KEY,
          "the quoting enclave's report does not vouch for the attestation key");
    }
    if (!P256.verifies(attestationKey(quote), quote.signed(), quote.signature())) {
      throw new AttestationException(
          Reason.QUOTE_SIGNATURE, "the quote is not signed by its attestation key");
    }
  }

  private static PublicKey attestationKey(Quote quote) throws AttestationException {
    try {
      return P256.decode(Bytes.concat(new byte[] {P256.UNCOMPRESSED}, quote.attestationKey()));
    } catch (IllegalArgumentException e) {
      throw new AttestationException(Reason.ATTESTATION_KEY, "the attestation key is invalid", e);
    }
  }

  /** Returns the contents of a document that is signed, unrevoked and current. */
  private Json open(
      Collateral.Document document, RevocationList rootCrl, Reason badSignature, String subject)
      throws AttestationException {
    X509Certificate signer =
        root.validate(
                document.issuerChain(),
                2,
                now,
                Reason.COLLATERAL_CHAIN,
                "the issuer chain of the " + subject)
            .get(0);
    if (!isNamed(signer, "SGX TCB Signing")) {
      throw new AttestationException(
          Reason.COLLATERAL_CHAIN,
          "the issuer of the " + subject + " is not a TCB signing certificate");
    }
    rootCrl.check(signer, "the signing certificate of the " + subject);
    if (!P256.verifies(
        signer.getPublicKey(), document.json().getBytes(UTF_8), document.signature())) {
      throw new AttestationException(badSignature, "the " + subject + " has a bad signature");
    }
    Json json = Json.parse(document.json(), subject);
    new Validity(json.instant("issueDate"), json.instant("nextUpdate"))
        .check(now, "the " + subject);
    int evaluation = json.number("tcbEvaluationDataNumber");
    if (evaluation < minEvaluation) {
      throw new AttestationException(
          Reason.TCB_EVALUATION,
          "the %s is from TCB evaluation %d, and minTcbEvaluation is %d; get newer collateral"
              .formatted(subject, evaluation, minEvaluation));
    }
    return json;
  }

  private static String kindOf(X509Certificate ca) throws AttestationException {
    if (isNamed(ca, "SGX PCK Processor CA")) {
      return "processor";
    }
    if (isNamed(ca, "SGX PCK Platform CA")) {
      return "platform";
    }
    throw new AttestationException(
        Reason.PCK_CHAIN,
        "the PCK certificate's issuer is neither a processor CA nor a platform CA");
  }

  /** Only the root issues the certificates asked about, so their names can be believed. */
  private static boolean isNamed(X509Certificate certificate, String phrase) {
    return certificate.getSubjectX500Principal().getName().contains(phrase);
  }
}
