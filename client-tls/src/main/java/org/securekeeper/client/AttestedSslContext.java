package org.securekeeper.client;

import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.X509Util;
import org.apache.zookeeper.common.ZKConfig;
import org.securekeeper.attest.EvidenceVerifier;

/**
 * Makes the stock ZooKeeper client, and so Curator, attest the server in every handshake. Name this
 * class in {@code zookeeper.ssl.context.supplier.class}.
 *
 * <p>That needs ZooKeeper 3.9.6: the Netty client of 3.9.5 ignores the property and connects
 * without attesting.
 *
 * <p>ZooKeeper passes a supplier no configuration, so this reads system properties: the ordinary
 * {@code zookeeper.ssl.keyStore.*} and {@code zookeeper.ssl.trustStore.*}, and the {@code
 * securekeeper.client.*} settings in {@code docs/attestation.md}.
 */
public final class AttestedSslContext implements Supplier<SSLContext> {
  /** Called by ZooKeeper. */
  public AttestedSslContext() {}

  /**
   * Returns a new context from the present system properties.
   *
   * @throws IllegalArgumentException if a setting is missing or invalid
   * @throws IllegalStateException if a key store or trust store cannot be loaded
   */
  @Override
  public SSLContext get() {
    ClientSettings settings = ClientSettings.from(System.getProperties());
    EvidenceVerifier verifier =
        new EvidenceVerifier(settings.policy(), settings.collateral(), Clock.systemUTC());
    ZKConfig config = new ZKConfig();
    try (ClientX509Util tls = new ClientX509Util()) {
      TrustManager trust =
          new AttestingTrustManager(ownerTrust(tls, config), verifier, settings.deployment());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers(tls, config), new TrustManager[] {trust}, null);
      return context;
    } catch (X509Exception | GeneralSecurityException e) {
      throw new IllegalStateException("cannot set up attested TLS: " + e.getMessage(), e);
    }
  }

  private static KeyManager[] keyManagers(X509Util tls, ZKConfig config) throws X509Exception {
    String location = config.getProperty(tls.getSslKeystoreLocationProperty(), "");
    if (location.isEmpty()) {
      return new KeyManager[0];
    }
    String password =
        tls.getPasswordFromConfigPropertyOrFile(
            config, tls.getSslKeystorePasswdProperty(), tls.getSslKeystorePasswdPathProperty());
    String type = config.getProperty(tls.getSslKeystoreTypeProperty());
    return new KeyManager[] {X509Util.createKeyManager(location, password, type)};
  }

  /** Builds what the stock client would, but never falls back to the JVM's public CAs. */
  private static X509ExtendedTrustManager ownerTrust(X509Util tls, ZKConfig config)
      throws X509Exception {
    String location = config.getProperty(tls.getSslTruststoreLocationProperty(), "");
    if (location.isEmpty()) {
      throw new IllegalArgumentException(
          tls.getSslTruststoreLocationProperty()
              + ": set this system property to the owner's server CA");
    }
    return (X509ExtendedTrustManager)
        X509Util.createTrustManager(
            location,
            tls.getPasswordFromConfigPropertyOrFile(
                config,
                tls.getSslTruststorePasswdProperty(),
                tls.getSslTruststorePasswdPathProperty()),
            config.getProperty(tls.getSslTruststoreTypeProperty()),
            config.getBoolean(tls.getSslCrlEnabledProperty()),
            config.getBoolean(tls.getSslOcspEnabledProperty()),
            tls.isServerHostnameVerificationEnabled(config),
            tls.isClientHostnameVerificationEnabled(config),
            tls.allowReverseDnsLookup(config),
            X509Util.getFipsMode(config));
  }
}
