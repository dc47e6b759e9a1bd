package org.securekeeper.cli.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.common.ZKConfig;
import org.securekeeper.client.AttestedSslContext;
import org.securekeeper.client.AttestingTrustManager;
import org.securekeeper.client.internal.ClientSettings;
import org.securekeeper.client.internal.Stores;
import org.securekeeper.owner.Pem;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The TLS that a client's settings describe. They are those of ZooKeeper's Java client and of
 * {@link AttestedSslContext}, and may name PEM files in place of the two stores.
 */
public record ClientTls(Properties settings) {
  private static final String CERTIFICATE = "securekeeper.pem.cert";
  private static final String KEY = "securekeeper.pem.key";
  private static final String CA = "securekeeper.pem.ca";
  private static final String SUPPLIER = "zookeeper.ssl.context.supplier.class";

  /** How ZooKeeper's client gets the context. It makes one of these, and passes it nothing. */
  public static final class FromSystemProperties implements Supplier<SSLContext> {
    @Override
    public SSLContext get() {
      try {
        return new ClientTls(System.getProperties()).context();
      } catch (IOException | GeneralSecurityException e) {
        throw new IllegalStateException(e.getMessage(), e);
      }
    }
  }

  /** What a client folder's {@code client.properties} would say, if it could name PEM files. */
  public static Properties settingsFor(Path certificate, Path key, Path ca) {
    Properties settings = new Properties();
    settings.setProperty("zookeeper.client.secure", "true");
    settings.setProperty(
        "zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
    settings.setProperty(CERTIFICATE, certificate.toString());
    settings.setProperty(KEY, key.toString());
    settings.setProperty(CA, ca.toString());
    return settings;
  }

  /** Any sign of the wish counts, so that an incomplete one is an error and is not ignored. */
  public boolean attests() {
    return AttestedSslContext.class.getName().equals(settings.getProperty(SUPPLIER))
        || settings.stringPropertyNames().stream()
            .anyMatch(name -> name.startsWith(ClientSettings.PREFIX));
  }

  /** The files that {@link #context} takes the keys and certificates from. */
  public List<Path> files() {
    Stream<String> names =
        isPem()
            ? Stream.of(CERTIFICATE, KEY, CA)
            : Stream.of("zookeeper.ssl.keyStore.location", "zookeeper.ssl.trustStore.location");
    return names.map(settings::getProperty).filter(Objects::nonNull).map(Path::of).toList();
  }

  /** Makes this the TLS of every ZooKeeper client in this process. */
  public void install() throws IOException, GeneralSecurityException {
    System.getProperties().putAll(settings);
    if (isPem() || attests()) {
      context(); // ZooKeeper would only log a failure, and try again for ever
      System.setProperty(SUPPLIER, FromSystemProperties.class.getName());
    }
  }

  /** Reads the files. The caller has the server's name checked, on its socket or engine. */
  public SSLContext context() throws IOException, GeneralSecurityException {
    String supplier = settings.getProperty(SUPPLIER, "");
    if (!List.of("", AttestedSslContext.class.getName(), FromSystemProperties.class.getName())
        .contains(supplier)) {
      throw new BadInputException(SUPPLIER + " cannot be " + supplier + " for this command.");
    }
    if (!isPem()) {
      return contextOfStores();
    }
    PemIdentity identity = PemIdentity.read(file(CERTIFICATE), file(KEY));
    return context(new KeyManager[] {identity}, trusting(Pem.certificates(file(CA))));
  }

  private SSLContext contextOfStores() throws IOException, GeneralSecurityException {
    ZKConfig config = new ZKConfig();
    settings.stringPropertyNames().forEach(n -> config.setProperty(n, settings.getProperty(n)));
    try {
      return context(Stores.keyManagers(config), Stores.trustManager(config));
    } catch (X509Exception e) {
      throw new BadInputException("One of " + files() + " does not open: " + e.getMessage(), e);
    }
  }

  private SSLContext context(KeyManager[] keys, X509ExtendedTrustManager owner)
      throws GeneralSecurityException {
    TrustManager trust = owner;
    if (attests()) {
      ClientSettings attestation = ClientSettings.from(settings);
      trust = new AttestingTrustManager(owner, attestation.verifier(), attestation.deployment());
    }
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, new TrustManager[] {trust}, null);
    return context;
  }

  private static X509ExtendedTrustManager trusting(List<X509Certificate> cas)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    for (X509Certificate ca : cas) {
      store.setCertificateEntry("ca-" + store.size(), ca);
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
  }

  private boolean isPem() {
    return settings.containsKey(CERTIFICATE);
  }

  private Path file(String name) {
    return Path.of(settings.getProperty(name));
  }
}
