package org.securekeeper.host.internal.authentication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Splits ZooKeeper's digest and x509 schemes between the entry enclave and the host. */
public final class Authentication {
  private static final String DIGEST = "zookeeper.DigestAuthenticationProvider.";

  /** By Mbed TLS's names. */
  private static final List<String> ALGORITHMS =
      List.of("SHA1", "SHA256", "SHA384", "SHA512", "SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512");

  private Authentication() {}

  /** Replaces stock's two providers. One that an operator wrote is left as it is. */
  public static void registerProviders() {
    if (DigestAuthenticationProvider.isEnabled()) {
      replace("digest", DigestAuthenticationProvider.class, DigestStandIns.class);
    }
    replace("x509", X509AuthenticationProvider.class, VerifiedCertificates.class);
  }

  private static void replace(String scheme, Class<?> stock, Class<?> ours) {
    Object present = ProviderRegistry.getProvider(scheme);
    if (present == null || present.getClass() == stock) {
      String key = ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + scheme;
      System.setProperty(key, ours.getName());
      ProviderRegistry.addOrUpdateProvider(key);
    }
  }

  /** ZooKeeper's digestAlg, as the enclave names it. */
  public static String digestAlgorithm() throws IOException {
    String given = System.getProperty(DIGEST + "digestAlg", "SHA1");
    String name =
        given.toUpperCase(Locale.ROOT).replaceFirst("^SHA-", "SHA").replaceFirst("^SHA$", "SHA1");
    if (!ALGORITHMS.contains(name)) {
      throw new BadInputException(
          "The enclave has no digestAlg " + given + ". It has " + ALGORITHMS + ".");
    }
    return name;
  }

  public static byte[] superDigest() {
    return System.getProperty(DIGEST + "superDigest", "").getBytes(UTF_8);
  }
}
