package org.securekeeper.client.internal;

import javax.net.ssl.KeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.X509Util;
import org.apache.zookeeper.common.ZKConfig;

/** Opens the key store and the trust store that a ZooKeeper client's settings name. */
public final class Stores {
  private Stores() {}

  public static KeyManager[] keyManagers(ZKConfig config) throws X509Exception {
    try (X509Util tls = new ClientX509Util()) {
      return keyManagers(tls, config);
    }
  }

  /** Builds what the stock client would, but never falls back to the JVM's public CAs. */
  public static X509ExtendedTrustManager trustManager(ZKConfig config) throws X509Exception {
    try (X509Util tls = new ClientX509Util()) {
      return trustManager(tls, config);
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

  private static X509ExtendedTrustManager trustManager(X509Util tls, ZKConfig config)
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
