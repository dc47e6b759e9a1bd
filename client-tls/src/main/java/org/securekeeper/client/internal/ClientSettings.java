package org.securekeeper.client.internal;

import java.time.Clock;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.EvidenceVerifier;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TrustPolicy;

/** The {@code securekeeper.client.*} properties. A blank value counts as unset. */
public record ClientSettings(
    TrustPolicy policy, CollateralSource collateral, byte @Nullable [] deployment) {
  public static final String PREFIX = "securekeeper.client.";
  private static final String MEASUREMENTS = PREFIX + "measurements";
  private static final String DEPLOYMENT = PREFIX + "deployment";
  private static final String INSECURE_PLATFORM = PREFIX + "insecurePlatform";
  private static final String COLLATERAL = PREFIX + "collateral";
  private static final String ACCEPTED_TCB = PREFIX + "acceptedTcb";
  private static final String ACCEPTED_ADVISORIES = PREFIX + "acceptedAdvisories";
  private static final String MIN_TCB_EVALUATION = PREFIX + "minTcbEvaluation";
  private static final Set<String> NAMES =
      Set.of(
          MEASUREMENTS,
          DEPLOYMENT,
          INSECURE_PLATFORM,
          COLLATERAL,
          ACCEPTED_TCB,
          ACCEPTED_ADVISORIES,
          MIN_TCB_EVALUATION);

  private static final Pattern HASH = Pattern.compile("\\p{XDigit}{64}");

  /**
   * Reads the settings.
   *
   * @throws IllegalArgumentException naming a property that is missing, invalid or unknown. A
   *     misspelt name must not switch a check off.
   */
  public static ClientSettings from(Properties properties) {
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith(PREFIX) && !NAMES.contains(name)) {
        throw new IllegalArgumentException(name + ": no such setting");
      }
    }
    TrustPolicy policy =
        new TrustPolicy(
            read(properties, MEASUREMENTS, ClientSettings::parseMeasurements)
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            MEASUREMENTS + ": list the approved measurements")),
            read(properties, INSECURE_PLATFORM, ClientSettings::parseFlag).orElse(false),
            read(properties, ACCEPTED_TCB, ClientSettings::parseStatuses)
                .orElse(Set.of(TcbStatus.UP_TO_DATE)),
            read(properties, ACCEPTED_ADVISORIES, ClientSettings::parseAdvisories)
                .orElse(TrustPolicy.MITIGATED_ADVISORIES),
            read(properties, MIN_TCB_EVALUATION, ClientSettings::parseNumber)
                .orElse(TrustPolicy.MIN_TCB_EVALUATION));
    return new ClientSettings(
        policy,
        read(properties, COLLATERAL, CollateralSource::of).orElseGet(CollateralSource::none),
        read(properties, DEPLOYMENT, ClientSettings::parseHash).orElse(null));
  }

  public EvidenceVerifier verifier() {
    return new EvidenceVerifier(policy, collateral, Clock.systemUTC());
  }

  private static <T> Optional<T> read(
      Properties properties, String name, Function<String, T> parser) {
    String value = properties.getProperty(name, "").strip();
    try {
      return value.isEmpty() ? Optional.empty() : Optional.of(parser.apply(value));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
    }
  }

  private static Set<String> parseMeasurements(String value) {
    return items(value)
        .map(ClientSettings::parseHash)
        .map(HexFormat.of()::formatHex)
        .collect(Collectors.toSet());
  }

  private static Set<TcbStatus> parseStatuses(String value) {
    Set<TcbStatus> statuses = items(value).map(TcbStatus::parse).collect(Collectors.toSet());
    if (statuses.contains(TcbStatus.REVOKED)) {
      throw new IllegalArgumentException(TcbStatus.REVOKED + " is never accepted");
    }
    return statuses;
  }

  private static Set<String> parseAdvisories(String value) {
    return value.equals("none")
        ? Set.of()
        : items(value).map(TrustPolicy::advisory).collect(Collectors.toSet());
  }

  private static int parseNumber(String value) {
    if (!value.matches("[0-9]{1,4}")) {
      throw new IllegalArgumentException("'" + value + "' is no number from 0 to 9999");
    }
    return Integer.parseInt(value);
  }

  private static byte[] parseHash(String value) {
    if (!HASH.matcher(value).matches()) {
      throw new IllegalArgumentException("'" + value + "' is not 64 hex digits");
    }
    return HexFormat.of().parseHex(value);
  }

  private static boolean parseFlag(String value) {
    if (!value.equals("true") && !value.equals("false")) {
      throw new IllegalArgumentException("'" + value + "' is neither true nor false");
    }
    return value.equals("true");
  }

  private static Stream<String> items(String value) {
    return Arrays.stream(value.split(",", -1)).map(String::strip);
  }
}
