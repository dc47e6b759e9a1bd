package org.securekeeper.owner.internal.state;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.securekeeper.attest.CollateralSource;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.protocol.internal.Spelling;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The owner's settings, each with its default and the form that its value must have. */
public enum Setting {
  ACCEPTED_ADVISORIES(
      "acceptedAdvisories",
      String.join(",", new TreeSet<>(TrustPolicy.MITIGATED_ADVISORIES)),
      "[A-Z0-9, -]*",
      "Intel's advisories with commas, such as INTEL-SA-00615"),
  ACCEPTED_TCB("acceptedTcb", "UpToDate", "[A-Za-z, ]+", "Intel's TCB statuses, with commas"),
  ARCHIVE_DAYS("archiveDays", "90", "0|[1-9][0-9]{0,3}", "a number of days from 0 to 9999"),
  CERTIFICATE_DAYS("certificateDays", "90", "[1-9][0-9]{0,3}", "a number of days from 1 to 9999"),
  CLEAR_SCHEMES(
      "clearSchemes",
      "ensemble,ip,sasl,x509",
      "(?!.*\\b(digest|auth)\\b)[\\w., -]*",
      "schemes other than digest and auth, with commas"),
  COLLATERAL(
      "collateral",
      "",
      "(?!.*://).*|https?://\\S+",
      "a file, or the URL of a PCCS or of Intel's service"),
  MIN_TCB_EVALUATION(
      "minTcbEvaluation",
      String.valueOf(TrustPolicy.MIN_TCB_EVALUATION),
      "[0-9]{1,4}",
      "a number from 0 to 9999"),
  SUPER_DIGEST(
      "superDigest",
      "",
      "([^:]*:[A-Za-z0-9+/]{27,}={0,2})?",
      "user:hash, as ZooKeeper's superDigest");

  private final String key;
  private final String otherwise;
  private final String pattern;
  private final String expected;

  Setting(String key, String otherwise, String pattern, String expected) {
    this.key = key;
    this.otherwise = otherwise;
    this.pattern = pattern;
    this.expected = expected;
  }

  public static Setting named(String key) throws BadInputException {
    List<String> keys = Arrays.stream(values()).map(Setting::toString).toList();
    if (!keys.contains(key)) {
      throw new BadInputException(
          "There is no setting " + key + ". Did you mean " + Spelling.closest(key, keys) + "?");
    }
    return values()[keys.indexOf(key)];
  }

  /** Its value among those that were set, or else its default. */
  public String in(Map<String, String> settings) {
    return settings.getOrDefault(key, otherwise);
  }

  /** The items of a value that is a list with commas. */
  public static List<String> items(String value) {
    return Arrays.stream(value.split(",")).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }

  /** The value to keep for one that a user typed. A file is kept by its absolute path. */
  public String resolve(String typed) {
    boolean isFile = this == COLLATERAL && !typed.isEmpty() && !CollateralSource.isUrl(typed);
    return isFile ? Path.of(typed).toAbsolutePath().toString() : typed;
  }

  /** The value without what is secret in it. */
  public String masked(String value) {
    return this == SUPER_DIGEST ? value.replaceFirst(":.*", ":x") : value;
  }

  void check(String value) throws BadInputException {
    if (!value.matches(pattern)) {
      throw new BadInputException(key + " must be " + expected + ".");
    }
    if (this == ACCEPTED_TCB) {
      items(value).forEach(TcbStatus::parse);
    } else if (this == ACCEPTED_ADVISORIES) {
      items(value).forEach(TrustPolicy::advisory);
    } else if (this == COLLATERAL && CollateralSource.isUrl(value)) {
      CollateralSource.of(value);
    }
  }

  @Override
  public String toString() {
    return key;
  }
}
