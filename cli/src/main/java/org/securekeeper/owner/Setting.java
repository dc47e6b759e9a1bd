package org.securekeeper.owner;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.host.Spelling;

/** The owner's settings. */
public enum Setting {
  ACCEPTED_TCB("acceptedTcb", "UpToDate", "[A-Za-z, ]+", "Intel's TCB statuses, with commas"),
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

  public static Setting named(String key) throws IOException {
    List<String> keys = Arrays.stream(values()).map(Setting::toString).toList();
    if (!keys.contains(key)) {
      throw new IOException(
          "There is no setting " + key + ". Did you mean " + Spelling.closest(key, keys) + "?");
    }
    return values()[keys.indexOf(key)];
  }

  public String get(State state) {
    return state.settings.getOrDefault(key, otherwise);
  }

  public List<String> list(State state) {
    return split(get(state));
  }

  private static List<String> split(String value) {
    return Arrays.stream(value.split(",")).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }

  public void set(State state, String value) throws IOException {
    if (!value.matches(pattern)) {
      throw new IOException(key + " must be " + expected + ".");
    }
    if (this == ACCEPTED_TCB) {
      split(value).forEach(TcbStatus::parse);
    }
    state.settings.put(key, value);
    state.generation++;
  }

  @Override
  public String toString() {
    return key;
  }
}
