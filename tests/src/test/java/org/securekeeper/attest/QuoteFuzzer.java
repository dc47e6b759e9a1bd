package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;

/** For Jazzer: any bytes as a quote, claims or collateral are refused, or change nothing. */
public final class QuoteFuzzer {
  private static final Scenario SCENARIO = new Scenario();
  private static final Collateral COLLATERAL = SCENARIO.collateral();
  private static final byte[] QUOTE = SCENARIO.quote();
  private static Verified expected;

  private interface Parser {
    Object parse() throws AttestationException;
  }

  public static void fuzzerInitialize() throws Exception {
    expected = verify(QUOTE, COLLATERAL);
    Path seeds = Path.of(System.getenv("SEEDS"));
    Files.write(seeds.resolve("seed-quote"), QUOTE);
    Files.writeString(seeds.resolve("seed-collateral"), COLLATERAL.toJson());
    Files.write(seeds.resolve("seed-evidence"), RaTls.encode(QUOTE, Scenario.CLAIMS));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    attempt(() -> Claims.parse(input));
    attempt(() -> RaTls.decode(input));
    requireSame(attempt(() -> verify(input, COLLATERAL)));
    requireSame(attempt(() -> verify(QUOTE, Collateral.fromJson(new String(input, UTF_8)))));
  }

  private static Object attempt(Parser parser) {
    try {
      return parser.parse();
    } catch (AttestationException refused) {
      if (refused.getMessage().lines().count() != 1) {
        throw new AssertionError("the refusal is not one line", refused);
      }
      return null;
    }
  }

  private static void requireSame(Object verified) {
    if (verified != null && !verified.equals(expected)) {
      throw new AssertionError("accepted as " + verified);
    }
  }

  private static Verified verify(byte[] quote, Collateral collateral) throws AttestationException {
    return new EvidenceVerifier(
            Scenario.POLICY, request -> collateral, Clock.systemUTC(), SCENARIO.root)
        .verify(quote, Scenario.CLAIMS);
  }
}
