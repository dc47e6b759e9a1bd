package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** The sample quote of the dcap-qvl project: real hardware, with Intel's collateral. */
record RealSample(byte[] quote, Path collateralFile) {
  static final Instant DATE = Instant.parse("2025-07-01T00:00:00Z");
  static final Instant FIRST_VALID = Instant.parse("2025-06-19T10:56:11Z");
  static final Instant LAST_VALID = Instant.parse("2025-07-19T10:01:18Z");
  static final String MEASUREMENT =
      "33d8736db756ed4997e04ba358d27833188f1932ff7b1d156904d3f560452fbb";
  static final byte[] REPORT_DATA = Arrays.copyOf("Hello, world!".getBytes(US_ASCII), 64);
  static final TrustPolicy POLICY =
      new TrustPolicy(Set.of(MEASUREMENT), false, EnumSet.allOf(TcbStatus.class));

  /** Reads the sample, or skips the test. */
  static RealSample load() throws IOException {
    String folder = System.getenv("DCAP_SAMPLE_DIR");
    assumeTrue(
        folder != null && !folder.isEmpty(),
        "set DCAP_SAMPLE_DIR to a folder with sgx_quote and sgx_quote_collateral.json");
    return new RealSample(
        Files.readAllBytes(Path.of(folder, "sgx_quote")),
        Path.of(folder, "sgx_quote_collateral.json"));
  }

  Collateral collateral() throws IOException, AttestationException {
    return Collateral.fromJson(Files.readString(collateralFile));
  }
}
