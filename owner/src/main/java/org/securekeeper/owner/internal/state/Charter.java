package org.securekeeper.owner.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.TcbStatus;
import org.securekeeper.attest.TrustPolicy;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.OwnerBox;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * All that the owner has decided about who may read the data.
 *
 * @param owners whose signature a bundle needs: threshold, count, and that many P-256 points
 * @param insecurePlatform whether enclaves that no hardware protects get keys too
 * @param clientCas in DER
 * @param measurements of the enclaves that may have keys, in hex
 * @param settings those that were set, by name
 * @param policy the text of the access policy; null if there is none, and ACLs alone decide
 */
public record Charter(
    byte[] owners,
    boolean insecurePlatform,
    List<byte[]> clientCas,
    Set<String> measurements,
    Map<String, String> settings,
    @Nullable String policy,
    ClientPki pki) {
  /** Follows the user's name in a superDigest whose hash is encrypted. No hash has a dot. */
  private static final String SEALED = ":sealed.";

  public Charter {
    clientCas = List.copyOf(clientCas);
    measurements = Collections.unmodifiableSet(new LinkedHashSet<>(measurements));
    settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
  }

  /** With no CRL, and no key of a CA but that among the secrets. */
  public Charter(
      byte[] owners,
      boolean insecurePlatform,
      List<byte[]> clientCas,
      Set<String> measurements,
      Map<String, String> settings,
      @Nullable String policy) {
    this(owners, insecurePlatform, clientCas, measurements, settings, policy, ClientPki.NONE);
  }

  /** A measurement as a user gave it, in the form that a charter keeps. */
  public static String measurement(String text) throws BadInputException {
    if (!text.matches("[0-9a-fA-F]{64}")) {
      throw new BadInputException(
          text + " is not 64 hex digits, as 'securekeeper measure' prints.");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  /** Leaves out the policy, which has names in it, and the settings, which may have a hash. */
  @Override
  public String toString() {
    return "the charter of " + HexFormat.of().formatHex(deployment());
  }

  /** The deployment's id. */
  public byte[] deployment() {
    return Sha256.of(owners);
  }

  public String get(Setting setting) {
    return setting.in(settings);
  }

  /** The items of a setting that is a list with commas. */
  public List<String> list(Setting setting) {
    return Setting.items(get(setting));
  }

  public Duration certificateLifetime() {
    return Duration.ofDays(Long.parseLong(get(Setting.CERTIFICATE_DAYS)));
  }

  /** What an enclave's evidence must show before it gets keys. */
  public TrustPolicy trustPolicy() {
    Set<TcbStatus> accepted =
        list(Setting.ACCEPTED_TCB).stream().map(TcbStatus::parse).collect(Collectors.toSet());
    return new TrustPolicy(
        measurements,
        insecurePlatform,
        accepted,
        Set.copyOf(list(Setting.ACCEPTED_ADVISORIES)),
        Integer.parseInt(get(Setting.MIN_TCB_EVALUATION)));
  }

  /** In clear, and empty if there is none. */
  public String superDigest(Secrets secrets) throws DamagedFileException {
    String[] parts = get(Setting.SUPER_DIGEST).split(Pattern.quote(SEALED), 2);
    if (parts.length == 1) {
      return parts[0];
    }
    String damaged = "The setting superDigest is damaged. Set it again.";
    try {
      byte[] box = Base64.getDecoder().decode(parts[1]);
      String digest = new String(OwnerBox.open(Pem.privateKey(secrets.signingKey()), box), UTF_8);
      if (!digest.startsWith(
          parts[0] + ":")) { // anybody can seal one, and members approve that name
        throw new DamagedFileException(damaged);
      }
      return digest;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new DamagedFileException(damaged, e);
    }
  }

  /** Whether the policy and the settings are the same. */
  public boolean hasRulesOf(Charter other) {
    return Objects.equals(policy, other.policy) && settings.equals(other.settings);
  }

  public boolean hasSecretInClear() {
    String digest = get(Setting.SUPER_DIGEST);
    return !digest.isEmpty() && !digest.contains(SEALED);
  }

  Charter sealed() throws GeneralSecurityException {
    if (!hasSecretInClear()) {
      return this;
    }
    String digest = get(Setting.SUPER_DIGEST);
    String box = Base64.getEncoder().encodeToString(OwnerBox.seal(owners, digest.getBytes(UTF_8)));
    return keeping(Setting.SUPER_DIGEST, digest.split(":", 2)[0] + SEALED + box);
  }

  Charter approving(Collection<String> added) {
    Set<String> all = new LinkedHashSet<>(measurements);
    all.addAll(added);
    return new Charter(owners, insecurePlatform, clientCas, all, settings, policy, pki);
  }

  Charter withdrawing(Collection<String> removed) throws BadInputException {
    Set<String> rest = new LinkedHashSet<>(measurements);
    for (String measurement : removed) {
      if (!rest.remove(measurement)) {
        throw new BadInputException(measurement + " is not an approved measurement.");
      }
    }
    return new Charter(owners, insecurePlatform, clientCas, rest, settings, policy, pki);
  }

  Charter with(Setting setting, String value) throws BadInputException {
    setting.check(value);
    return keeping(setting, value);
  }

  private Charter keeping(Setting setting, String value) {
    Map<String, String> all = new LinkedHashMap<>(settings);
    all.put(setting.toString(), value);
    return new Charter(owners, insecurePlatform, clientCas, measurements, all, policy, pki);
  }

  Charter withPolicy(@Nullable String text) {
    return new Charter(owners, insecurePlatform, clientCas, measurements, settings, text, pki);
  }

  Charter forHardwareOnly() {
    return new Charter(owners, false, clientCas, measurements, settings, policy, pki);
  }

  Charter trusting(List<byte[]> cas, ClientPki next) {
    return new Charter(owners, insecurePlatform, cas, measurements, settings, policy, next);
  }
}
