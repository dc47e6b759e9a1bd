package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.bouncycastle.asn1.x509.Extension;
import org.securekeeper.attest.TestCertificates.Holder;

/** A quote and collateral of a test PKI, for a test to spoil before it verifies them. */
final class Scenario {
  static final byte[] MEASUREMENT = Bytes.sha256("enclave".getBytes(US_ASCII));
  static final byte[] CLAIMS = "claims".getBytes(US_ASCII);
  static final byte[] REPORT_DATA = Claims.reportData(CLAIMS);

  /** Takes any genuine platform that is not revoked. */
  static final TrustPolicy POLICY =
      new TrustPolicy(Set.of(Bytes.hex(MEASUREMENT)), false, EnumSet.allOf(TcbStatus.class));

  final TestPki pki = new TestPki();
  X509Certificate root = pki.root();
  Instant time = pki.now;
  boolean debug;
  UnaryOperator<byte[]> editQuote = UnaryOperator.identity();
  UnaryOperator<Collateral> editCollateral = UnaryOperator.identity();

  byte[] quote() {
    return editQuote.apply(pki.quote(MEASUREMENT, REPORT_DATA, debug));
  }

  Collateral collateral() {
    return editCollateral.apply(pki.snapshot());
  }

  Verified verify(TrustPolicy policy) throws AttestationException {
    return new EvidenceVerifier(
            policy, request -> collateral(), Clock.fixed(time, ZoneOffset.UTC), root)
        .verify(quote(), CLAIMS);
  }

  void flipQuoteByte(int offset) {
    editQuote = quote -> flip(quote, offset);
  }

  /** Replaces one member of the collateral's file form, after everything is signed. */
  void editMember(String name, UnaryOperator<String> edit) {
    editCollateral = collateral -> withMember(collateral, name, edit);
  }

  void replaceCrl(String member, Holder signer, Extension... extensions) {
    editMember(member, old -> Bytes.hex(signer.crl(pki.pckCrlValidity, List.of(), extensions)));
  }

  static Collateral withMember(Collateral collateral, String name, UnaryOperator<String> edit) {
    try {
      ObjectNode json = (ObjectNode) new ObjectMapper().readTree(collateral.toJson());
      return Collateral.fromJson(json.put(name, edit.apply(json.get(name).textValue())).toString());
    } catch (IOException | AttestationException e) {
      throw new IllegalStateException(e);
    }
  }

  static byte[] flip(byte[] bytes, int offset) {
    byte[] copy = bytes.clone();
    copy[offset] ^= 1;
    return copy;
  }

  static String flipLastByte(String hex) {
    return Bytes.hex(flip(Bytes.unhex(hex), hex.length() / 2 - 1));
  }
}
