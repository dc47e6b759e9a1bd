package org.securekeeper.client;

import java.security.GeneralSecurityException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.ZKConfig;
import org.securekeeper.client.internal.ClientSettings;
import org.securekeeper.client.internal.Stores;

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
    ZKConfig config = new ZKConfig();
    try {
      TrustManager trust =
          new AttestingTrustManager(
              Stores.trustManager(config), settings.verifier(), settings.deployment());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(Stores.keyManagers(config), new TrustManager[] {trust}, null);
      return context;
    } catch (X509Exception | GeneralSecurityException e) {
      throw new IllegalStateException("cannot set up attested TLS: " + e.getMessage(), e);
    }
  }
}
