package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException.Reason;

/** Evidence of any platform, parsed but not verified. Only hardware has a {@code quote}. */
record Evidence(
    Platform platform,
    byte[] measurement,
    boolean debug,
    byte[] reportData,
    @Nullable Quote quote) {
  /** A real quote has under 5 KB. The bound limits what the certificate parser is given. */
  static final int MAX_SIZE = 32 * 1024;

  private static final byte[] SIM_MAGIC = "SKSIMREP".getBytes(US_ASCII);
  private static final byte[] VIRTUAL_MAGIC = "SKVIRTUL".getBytes(US_ASCII);

  static Evidence parse(byte[] bytes) throws AttestationException {
    Cursor in = new Cursor(bytes, Reason.MALFORMED_EVIDENCE, "evidence");
    if (bytes.length > MAX_SIZE) {
      throw in.malformed("it has more than " + MAX_SIZE + " bytes");
    }
    Evidence evidence = read(in);
    in.expectEnd();
    return evidence;
  }

  private static Evidence read(Cursor in) throws AttestationException {
    if (in.skipIf(VIRTUAL_MAGIC)) {
      byte[] measurement = in.take(Report.MEASUREMENT_SIZE);
      return new Evidence(Platform.VIRTUAL, measurement, false, in.take(Report.DATA_SIZE), null);
    }
    if (in.skipIf(SIM_MAGIC)) {
      return of(Platform.SIM, Report.read(in), null);
    }
    Quote quote = Quote.read(in);
    return of(Platform.HW, quote.report(), quote);
  }

  private static Evidence of(Platform platform, Report report, @Nullable Quote quote) {
    return new Evidence(platform, report.measurement(), report.debug(), report.data(), quote);
  }
}
