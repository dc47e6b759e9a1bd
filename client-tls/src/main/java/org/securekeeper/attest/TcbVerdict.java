package org.securekeeper.attest;

import java.util.List;
import java.util.stream.Stream;
import org.securekeeper.attest.AttestationException.Reason;

/** What Intel says of one TCB level. */
record TcbVerdict(TcbStatus status, List<String> advisories) {
  /** Reads an entry of {@code tcbLevels}, in TCB info or in an enclave identity. */
  static TcbVerdict of(Json level) throws AttestationException {
    List<String> advisories = level.optionalTexts("advisoryIDs");
    try {
      return new TcbVerdict(TcbStatus.parse(level.text("tcbStatus")), advisories);
    } catch (IllegalArgumentException e) {
      throw new AttestationException(Reason.MALFORMED_COLLATERAL, "malformed TCB level", e);
    }
  }

  /** Combines this verdict on a platform with that on its quoting enclave. */
  TcbVerdict withQuotingEnclave(TcbVerdict qe) {
    return new TcbVerdict(
        status.withQuotingEnclave(qe.status),
        Stream.concat(advisories.stream(), qe.advisories.stream()).distinct().toList());
  }
}
