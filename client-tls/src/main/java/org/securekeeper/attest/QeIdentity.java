package org.securekeeper.attest;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.securekeeper.attest.AttestationException.Reason;

/** Judges a quoting enclave by Intel's enclave identity, version 2. */
final class QeIdentity {
  private QeIdentity() {}

  /** Returns the verdict on {@code report}. The caller has verified both signatures. */
  static TcbVerdict judge(Json identity, Report report) throws AttestationException {
    identity.expectKind("QE", 2);
    expect("signer", Arrays.equals(report.signer(), identity.hex("mrsigner")));
    expect("product id", report.productId() == identity.number("isvprodid"));
    expect("MISCSELECT", matchesUnderMask(identity, "miscselect", report.miscSelect()));
    expect("attributes", matchesUnderMask(identity, "attributes", report.attributes()));
    return TcbVerdict.of(highestLevelReached(identity, report.svn()));
  }

  private static Json highestLevelReached(Json identity, int svn) throws AttestationException {
    Json best = null;
    int bestSvn = -1;
    for (Json level : identity.objects("tcbLevels")) {
      int levelSvn = level.object("tcb").number("isvsvn");
      if (levelSvn <= svn && levelSvn > bestSvn) {
        best = level;
        bestSvn = levelSvn;
      }
    }
    if (best == null) {
      throw new AttestationException(
          Reason.TCB_LEVEL,
          "the quoting enclave's security version "
              + svn
              + " is below every level that Intel lists");
    }
    return best;
  }

  private static boolean matchesUnderMask(Json identity, String field, byte[] actual)
      throws AttestationException {
    byte[] wanted = identity.hex(field, actual.length);
    byte[] mask = identity.hex(field + "Mask", actual.length);
    return IntStream.range(0, actual.length)
        .allMatch(i -> (byte) (actual[i] & mask[i]) == wanted[i]);
  }

  private static void expect(String field, boolean matches) throws AttestationException {
    if (!matches) {
      throw new AttestationException(
          Reason.QE_IDENTITY, "the quoting enclave differs from Intel's identity in its " + field);
    }
  }
}
